"""Prints docs/reference.md, from what the lightmill command named says of itself."""

import json
import re
import subprocess
import sys


def ask(command: str, *words: str) -> str:
    return subprocess.run([command, *words], stdout=subprocess.PIPE, text=True, check=True).stdout


def command_names(command: str) -> list[str]:
    return sorted(re.findall(r"^  ([a-z-]+(?: [a-z-]+)?) +[A-Z]", ask(command, "--help"), re.M))


def reference(command: str) -> str:
    offered = json.loads(ask(command, "config", "--json"))
    parts = [
        "# Reference",
        "Every command and config key, as the program describes them. `make docs` writes this "
        "page;\n[configs.md](configs.md) explains the syntax of configs.",
        "## Commands",
    ]
    for name in command_names(command):
        parts += [f"### {name}", f"```text\n{ask(command, *name.split(), '--help')}```"]
    rows = [f"| `{config['name']}` | {config['summary']} |" for config in offered["configs"]]
    parts += ["## Built-in configs", "\n".join(["| Name | Makes |", "|---|---|", *rows])]
    for recipe in offered["recipes"]:
        keys = ask(command, "config", "--keys", recipe["name"]).rstrip()
        parts += [f"## Keys of the `{recipe['name']}` recipe", recipe["summary"], keys]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(reference(sys.argv[1]))
