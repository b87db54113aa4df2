"""The commands, in the order of `--help`. Each is a module that is imported only when it is used."""

COMMANDS = {
    "list": ("listing:command", "List the catalogue, or the procedures in a file."),
    "show": ("show:command", "Show the rules, parameters and source of a procedure."),
    "new": ("show:new", "Copy a catalogue entry into a file, as a start for your own."),
    "play": ("play:command", "Play a procedure once, step by step."),
    "simulate": ("simulate:command", "Play a procedure many times and estimate its odds."),
    "exact": ("exact:exact", "Work out the odds exactly, as fractions."),
    "prove": ("exact:prove", "Prove that a trick always works, or show how it can fail."),
    "find": ("find:command", "Find a deal with a wanted outcome, or the largest or smallest."),
    "sweep": ("sweep:command", "Simulate, solve or prove for each value of one or two parameters."),
    "mixing": ("sweep:mixing", "Show how far from random a deck is after each riffle."),
    "design": ("design:app", "Start from an effect: forces, equal splits, stacks and shuffle routes."),
    "report": ("report:command", "Show saved results again, and pool simulations of one question."),
    "serve": ("serve:command", "Open a card table in the browser."),
}
