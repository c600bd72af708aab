"""Catkin needs this file. The rest of the metadata is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="baxter_push",
    version="0.2.0",
    packages=find_packages("src"),
    package_dir={"": "src"},
    package_data={
        "baxter_push": ["py.typed", "policy/*.safetensors", "learning/recipes/*.yaml", "task/scenes/*.jsonl"]
    },
)
