"""Runs on Windows and stands in for the add-in's VBA: it starts Python through xlwings' DLL, and makes calls by COM.

Its argument is a JSON file with the DLL's path, the command line and the calls. It prints their answers.
"""

import ctypes
import datetime
import json
import sys
from decimal import Decimal
from pathlib import Path

import pythoncom
from win32com.client import VARIANT

LEFT_OUT = -2147352572  # DISP_E_PARAMNOTFOUND, which VBA passes on for an argument that is missing.
EXCEL_ERRORS = 0x800A0000 - 2**32


class Variant(ctypes.Structure):
    _fields_ = (("type", ctypes.c_ushort), ("value", ctypes.c_void_p), ("rest", ctypes.c_void_p))


def server(dll, command):
    result = Variant()
    if ctypes.WinDLL(dll).XLPyDLLActivateAuto(ctypes.byref(result), command.encode("mbcs"), 1):
        sys.exit(ctypes.wstring_at(result.value))
    return pythoncom.ObjectFromAddress(result.value, pythoncom.IID_IDispatch)


def to_com(value):
    if isinstance(value, list):
        return [to_com(item) for item in value]
    if not isinstance(value, dict):
        return VARIANT(pythoncom.VT_EMPTY, None) if value is None else value
    if "date" in value:
        return VARIANT(pythoncom.VT_DATE, date_of(value["date"]))
    if "currency" in value:
        return VARIANT(pythoncom.VT_CY, Decimal(value["currency"]))
    return VARIANT(pythoncom.VT_ERROR, EXCEL_ERRORS + value["error"] if "error" in value else LEFT_OUT)


def date_of(serial):

    return datetime.datetime(1899, 12, 30, tzinfo=datetime.UTC) + datetime.timedelta(serial)


def array(items):
    return VARIANT(pythoncom.VT_ARRAY | pythoncom.VT_VARIANT, items)


def call(python, name, arguments):
    values = array([array(value) if isinstance(value, list) else value for value in to_com(arguments)])
    member = python.GetIDsOfNames("CallUDF")
    return python.Invoke(member, 0, pythoncom.DISPATCH_METHOD, True, "trendlines_addin.functions", name, values)


job = json.loads(Path(sys.argv[1]).read_text())
python = server(job["dll"], job["command"])
print(json.dumps([call(python, name, arguments) for name, arguments in job["calls"]]))
