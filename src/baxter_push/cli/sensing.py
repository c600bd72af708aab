"""Commands for a real table: finding cubes, transfer, and the fork's model."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Any

import click

from baxter_push.cli import options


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
    settings = options.settings(config, (*changes, *([] if size is None else [f"perception.cube={size}"])))
    options.check_suffix(out, ".png")
    if out.resolve() in [path.resolve() for path in (depth, colour) if path]:
        raise click.UsageError("--out would overwrite one of the pictures")
    from baxter_push.perception import cloud_files
    from baxter_push.perception.calibration import Calibration
    from baxter_push.perception.cubes import find_cubes
    from baxter_push.perception.drawing import top_view
    from baxter_push.perception.table import find_table
    from baxter_push.perception.units import check_units, units_checked
    from baxter_push.pictures import write_picture

    if cloud and not depth:
        points = cloud_files.read_cloud(cloud)
    elif depth and colour and intrinsics and not cloud:
        points = cloud_files.read_depth(depth, colour, intrinsics)
    else:
        raise click.UsageError("give either a CLOUD, or all of --depth, --colour and --intrinsics")
    known, side = Calibration.load(calibration) if calibration else None, settings.perception.cube or settings.task.cube
    corrected = known.corrected(points) if known else points
    with units_checked(points, side, settings.perception):
        table_T_sensor = known.pose if known else find_table(points.points)
    cubes = find_cubes(corrected, table_T_sensor, side, settings.perception)
    if not cubes:
        check_units(points, side, settings.perception)
    write_picture(out, top_view(corrected, table_T_sensor, cubes, side))
    rows = [f"{i:3} {c.role:10} x {c.x:+.4f}  y {c.y:+.4f}  yaw {c.yaw:+.3f}" for i, c in enumerate(cubes)]
    told = {"count": len(cubes), "cubes": [cube._asdict() for cube in cubes]}
    click.echo(json.dumps(told) if as_json else "\n".join([*rows, f"{len(cubes)} cubes, drawn in {out}"]))


@click.command()
@click.option("--pairs", type=options.FOLDER, required=True, help="The pairs folder.")
@click.option("--out", type=options.FILE, required=True, help="The policy file to write.")
@click.option(
    "--method",
    type=click.Choice(["align", "ldn", "afe", "aaf", "finetune"], case_sensitive=False),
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
    from baxter_push.files import claim_new_file

    claim_new_file(out)
    from baxter_push.sim_to_real import transferring
    from baxter_push.sim_to_real.pairs import read_pairs

    command = shlex.join(["baxter-push", "transfer", "--pairs", pairs.name, "--out", out.name, "--method", method])
    source = transferring.simulation_policy(policy, config)
    done = transferring.adapt(method, source, read_pairs(pairs, config.task), config, command)
    done.policy.save(out)
    click.echo(json.dumps(done.summary) if as_json else f"{transferring.in_words(done.summary)}\npolicy: {out}")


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
