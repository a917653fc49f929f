"""Plays Excel's part under Wine: starts the server from the installed settings, and calls it.

Each line of standard input is a JSON list: one of REQUESTS and its arguments.

In the calls, a list of lists is a range, {"error": n} an error cell and "missing" an empty
argument. {"long": n}, {"longs": [...]} and {"doubles": [...]} are those types of VBA,
and {"array": [...]} is what its Array() makes.
The VARIANTs are built by hand, as pywin32 would turn every error into "missing".
"""

import ctypes as c
import json
import sys
import time
import traceback
from functools import cache

from irls_xl.hosts.excel import addin, setup
from irls_xl.hosts.excel.client import Server

EMPTY, LONG, DOUBLE, STRING, ERROR, BOOLEAN, VARIANT, ARRAY = 0, 3, 5, 8, 10, 11, 12, 0x2000
PARAMETER_NOT_FOUND = 0x80020004
ole = c.windll.oleaut32
ole.SysAllocString.restype = ole.SafeArrayCreate.restype = c.c_int64


class Value(c.Union):
    _fields_ = (("word", c.c_int64), ("long", c.c_int32), ("double", c.c_double))


class Variant(c.Structure):
    _fields_ = (("kind", c.c_uint16), ("value", Value), ("unused", c.c_int64))


class SafeArray(c.Structure):
    _fields_ = (
        ("dimensions", c.c_uint16),
        ("unused", c.c_uint32 * 2),
        ("data", c.POINTER(Variant)),
        ("bounds", c.c_int32 * 4),  # count and first index, the last dimension first
    )


class Parameters(c.Structure):
    _fields_ = (("values", c.POINTER(Variant)), ("names", c.c_void_p), ("count", c.c_uint64))


def new_array(kind, *sizes):
    bounds = (c.c_int32 * 4)(*(number for size in sizes for number in (size, 1)))
    address = ole.SafeArrayCreate(kind, len(sizes), bounds)
    return Variant(ARRAY | kind, Value(word=address)), SafeArray.from_address(address).data


def array_of(cells, *sizes):
    array, data = new_array(VARIANT, *sizes)
    for index, cell in enumerate(cells):
        data[index] = to_com(cell)
    return array


def typed_array(kind, c_type, numbers):
    array, data = new_array(kind, len(numbers))
    source = (c_type * len(numbers))(*numbers)
    c.memmove(data, source, c.sizeof(source))
    return array


def to_com(value):
    if isinstance(value, list) and isinstance(value[0], list):
        by_column = (cell for column in zip(*value, strict=True) for cell in column)
        return array_of(by_column, len(value), len(value[0]))
    if isinstance(value, list):
        return array_of(value, len(value))
    match value:
        case {"array": items}:
            return array_of(items, len(items))
        case {"error": number}:
            return Variant(ERROR, Value(word=0x800A0000 + number))
        case {"long": number}:
            return Variant(LONG, Value(long=number))
        case {"longs": numbers}:
            return typed_array(LONG, c.c_int32, numbers)
        case {"doubles": numbers}:
            return typed_array(DOUBLE, c.c_double, numbers)
    if value == "missing":
        return Variant(ERROR, Value(word=PARAMETER_NOT_FOUND))
    if isinstance(value, str):
        return Variant(STRING, Value(word=ole.SysAllocString(value)))
    if isinstance(value, bool):
        return Variant(BOOLEAN, Value(word=-value))
    return Variant(EMPTY) if value is None else Variant(DOUBLE, Value(double=value))


def from_com(variant):
    if variant.kind == ARRAY | VARIANT:
        array = SafeArray.from_address(variant.value.word)
        if array.dimensions == 1:
            return [from_com(array.data[i]) for i in range(array.bounds[0])]
        width, _, height, _ = array.bounds
        return [[from_com(array.data[j * height + i]) for j in range(width)] for i in range(height)]
    if variant.kind == STRING:
        return c.wstring_at(variant.value.word)
    return {LONG: variant.value.long, DOUBLE: variant.value.double}[variant.kind]


def call(server, module, name, arguments):
    """IDispatch::Invoke, with the arguments last to first. Returns the answer and its seconds."""
    values = (Variant * 3)(array_of(arguments, len(arguments)), to_com(name), to_com(module))
    table = c.cast(server.address, c.POINTER(c.POINTER(c.c_void_p)))[0]
    invoke = c.WINFUNCTYPE(c.HRESULT, *[c.c_void_p] * 9)(table[6])
    member, result = server.dispatch.GetIDsOfNames("CallUDF"), Variant()
    given = c.byref(Parameters(values, None, 3)), c.byref(result), c.create_string_buffer(64)
    started = time.perf_counter()
    invoke(server.address, member, c.create_string_buffer(16), 0, 1, *given, None)
    seconds = time.perf_counter() - started
    return from_com(result), seconds


@cache
def running_server():
    command = f'"{setup.read_settings()["INTERPRETER_WIN"]}" {addin.SERVER_ARGUMENTS}'
    return Server(setup.home() / addin.dll_name(64), command)


def com(calls):
    """The seconds of the first call include the server's start, if it had to start."""
    launched = time.perf_counter()
    server = running_server()
    start_up = time.perf_counter() - launched
    answers = [call(server, *one) for one in calls]
    answers[0] = answers[0][0], answers[0][1] + start_up
    return answers


def obstacles():
    return [f"{finding.text} {finding.cure}" for finding in setup.obstacles(setup.addin_path())]


REQUESTS = {"com": com, "obstacles": obstacles}
for line in sys.stdin:
    request, *arguments = json.loads(line)
    try:
        answer = {"value": REQUESTS[request](*arguments)}
    except Exception:
        answer = {"failure": traceback.format_exc()}
    print(json.dumps(answer), flush=True)
