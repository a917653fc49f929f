"""Runs a generated main.py as xlwings Lite would, with stand-ins for its two decorators.

The same file runs in CPython and in Pyodide. It reads main.py from the current folder. Each line
of standard input is a JSON list of calls, and is answered with a line of JSON.
"""

import importlib
import inspect
import json
import sys
import types


def arg(name, **options):
    def decorate(function):
        assert name in inspect.signature(function).parameters
        function.__dict__.setdefault("options", {})[name] = options
        return function

    return decorate


def func(name):
    def decorate(function):
        function.excel_name = name
        return function

    return decorate


def receive(value, options):
    """What Lite hands over: see the notes on Lite in docs/technical/hosts.md."""
    if value is None:
        return None

    def clean(cell):
        if isinstance(cell, dict):
            return cell["error"] if options.get("err_to_str") else None
        return None if cell == "" else cell

    assert options["ndim"] == 2
    return [list(map(clean, row)) for row in (value if isinstance(value, list) else [[value]])]


sys.modules["xlwings"] = types.SimpleNamespace(func=func, arg=arg)
sys.path.insert(0, "")
main = importlib.reload(importlib.import_module("main"))  # Lite runs it again after each edit
functions = {
    function.excel_name: function
    for function in vars(main).values()
    if hasattr(function, "excel_name") and function.__module__ == "main"
}
helps = {
    name: [f.__doc__, *(f.options[n]["doc"] for n in inspect.signature(f).parameters)]
    for name, f in functions.items()
}
about = {"helps": helps, "source": sys.modules["irls_xl"].__file__, "platform": sys.platform}


def call(name, given):
    function = functions[name]
    names = list(inspect.signature(function).parameters)
    given += [None] * (len(names) - len(given))
    return function(*map(receive, given, (function.options[n] for n in names)))


for line in sys.stdin:
    answers = [call(name, given) for name, given in json.loads(line)]
    print(json.dumps({"answers": answers, **about}), flush=True)
