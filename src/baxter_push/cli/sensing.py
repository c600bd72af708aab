"""Commands for a real table: finding cubes, transfer, and the fork's model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

import baxter_push as bp
from baxter_push.cli import options
from baxter_push.sim_to_real import METHODS


@click.command()
@click.argument("cloud", type=options.FILE, required=False)
@click.option("--depth", type=options.FILE, help="A 16-bit depth picture in millimetres, in place of a cloud.")
@click.option("--colour", "--color", "--rgb", "colour", type=options.FILE, help="The colour picture aligned with it.")
@click.option("--intrinsics", type=float, nargs=4, metavar="FX FY CX CY", help="Of those pictures, in pixels.")
@click.option("--size", type=float, help="The cubes' side in metres.  [default: 0.04]")
@click.option("--calibration", type=options.FILE, help="Report in the table frame.  [default: from the sensor's foot]")
@click.option("--out", type=options.FILE, default="cubes.png", show_default=True, help="The drawing.")
@options.as_json
@options.configured
def locate(
    cloud: Path | None,
    depth: Path | None,
    colour: Path | None,
    intrinsics: tuple[float, float, float, float] | None,
    size: float | None,
    calibration: Path | None,
    out: Path,
    as_json: bool,
    config: Path | None,
    changes: tuple[str, ...],
) -> None:
    """Find the cubes in a CLOUD (.ply or .pcd), or in a depth and a colour picture, and draw them."""
    if size is not None:
        changes = (*changes, f"perception.cube={size}")
    settings = options.settings(config, changes)
    options.check_suffix(out, ".png")
    if out.resolve() in [path.resolve() for path in (depth, colour) if path]:
        raise click.UsageError("--out would overwrite one of the pictures")
    from baxter_push.perception.calibration import Calibration
    from baxter_push.perception.cloud_files import read_cloud, read_depth
    from baxter_push.perception.drawing import top_view
    from baxter_push.perception.locating import locate_cubes
    from baxter_push.pictures import write_picture

    if cloud and not depth:
        sensed = read_cloud(cloud)
    elif depth and colour and intrinsics and not cloud:
        sensed = read_depth(depth, colour, intrinsics)
    else:
        raise click.UsageError("give either a CLOUD, or all of --depth, --colour and --intrinsics")
    side = settings.perception.cube or settings.task.cube
    located = locate_cubes(sensed, side, settings.finder, Calibration.load(calibration) if calibration else None)
    cubes = located.cubes
    write_picture(out, top_view(located.cloud, located.table_T_sensor, cubes, side))

    if as_json:
        click.echo(json.dumps({"count": len(cubes), "cubes": [cube._asdict() for cube in cubes]}))
        return
    for number, cube in enumerate(cubes):
        click.echo(f"{number:3} {cube.role:10} x {cube.x:+.4f}  y {cube.y:+.4f}  yaw {cube.yaw:+.3f}")
    click.echo(f"{len(cubes)} cubes, drawn in {out}")


@click.command()
@click.option("--pairs", type=options.FOLDER, required=True, help="The pairs folder.")
@click.option("--out", type=options.FILE, required=True, help="The policy file to write.")
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="align",
    show_default=True,
    help="align is ours; the others are the paper's.",
)
@options.policy
@options.as_json
@options.seed
@options.configured
def transfer(pairs: Path, out: Path, method: str, policy: Path | None, as_json: bool, **given: Any) -> None:
    """Carry a policy over to the camera that took the pairs. Figures are for held-out episodes."""
    config = options.settings(**given)
    from baxter_push.sim_to_real.transferring import in_words

    summary = bp.transfer(pairs, out, config, method=method, policy=policy)
    click.echo(json.dumps(summary) if as_json else f"{in_words(summary)}\npolicy: {out}")


@click.command()
@click.option("--out", type=options.FILE, default="fork.stl", show_default=True)
@options.configured
def fork(out: Path, **given: Any) -> None:
    """Write the fork as an STL file for printing, in millimetres."""
    from baxter_push.files import write_atomically
    from baxter_push.robot.tool_mesh import fork_stl

    options.check_suffix(out, ".stl")
    write_atomically(out, fork_stl(options.settings(**given).task))
    click.echo(out)
