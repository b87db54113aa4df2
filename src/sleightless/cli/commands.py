"""The commands, in the order of `--help`. Each is a module that is imported only when it is used."""

COMMANDS = {
    "list": ("listing:command", "List the catalogue, or the procedures in a file."),
    "play": ("play:command", "Play a procedure once, step by step."),
    "simulate": ("simulate:command", "Play a procedure many times and estimate its odds."),
}
