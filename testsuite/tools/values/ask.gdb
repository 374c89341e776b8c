# Writes to gdb.json what gdb takes each value of expected.json to be. The program is stopped.
break probe
python
import json, re

def plain(value, expected):
    if isinstance(expected, str):
        return value.string()
    return float(value) if isinstance(expected, float) else int(value)

def ask(expression, expected):
    try:
        return plain(gdb.parse_and_eval(re.sub(r"(.*)\.(real|imag)$", r"$_c\2(\1)", expression)), expected)
    except gdb.error:  # it is optimized out by now
        return None

answers = {}
for function, leaves in json.load(open("expected.json")):
    if function[0] != "f":
        continue
    gdb.execute("continue", to_string=True)
    gdb.execute("up", to_string=True)
    assert gdb.selected_frame().name() == function
    answers[function] = {path: ask(path, value) for path, value in leaves.items() if value is not None and path[0] == "p"}
    # gdb's own rules for returned structs are incomplete.
    if leaves.get("return") is not None:
        gdb.execute("finish", to_string=True)
        answers[function]["return"] = ask("$", leaves["return"])
json.dump(answers, open("gdb.json", "w"))
end
kill
