"""Every experiment, by name."""

from baxter_push.evaluation.experiments import curation, field, generalisation, locating, sim_to_sim

EXPERIMENTS = {
    "curation-pixels": curation.from_pixels,
    "curation-state": curation.from_state,
    "field": field.run,
    "actions": generalisation.actions,
    "obstacles": generalisation.obstacles,
    "disturbances": generalisation.disturbances,
    "transfer": sim_to_sim.methods,
    "pairs": sim_to_sim.pair_counts,
    "features": sim_to_sim.features,
    "cubes": locating.run,
}
