"""Any bot as a command: for an environment of its own, or for a sandbox."""

import dataclasses
import sys

from koikoi.strategies.loading.environments import environment_of, program_in
from koikoi.strategies.players.spec import Form, PlayerSpec


def command_of(spec: PlayerSpec) -> PlayerSpec:
    """A command that makes the same moves, to start in `directory`. Its environment is built if need be."""
    environment = environment_of(spec) if spec.requirements else None
    if spec.form == Form.COMMAND:
        program, *words = spec.command
        command = (program_in(environment, program) if environment else program, *words)
    else:
        parameters = ",".join(f"{key}={value}" for key, value in spec.parameters)
        text = ":".join(filter(None, (spec.target, spec.class_name, parameters)))
        python = program_in(environment, "python") if environment else sys.executable
        # -P, or a bot's own random.py would be imported in place of Python's.
        command = (python, "-P", "-m", "koikoi", "serve", f"bot={text}")
    return dataclasses.replace(spec, form=Form.COMMAND, command=command, requirements="")
