"""Call xlwings' DLL and the server that it starts as VBA does, with VARIANTs and IDispatch.

This module requires 64-bit Windows.
"""

import ctypes
import struct
from ctypes import byref, c_int32, c_uint, c_void_p

from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.interpreter import (
    EMPTY,
    MISSING,
    VBAArray,
    VBAErrorValue,
    VBAInt,
    VBAObject,
    method,
)

VT_EMPTY = 0
VT_I4 = 3
VT_R8 = 5
VT_BSTR = 8
VT_ERROR = 10
VT_BOOL = 11
VT_VARIANT = 12
VT_ARRAY = 0x2000
DISP_E_PARAMNOTFOUND = 0x80020004
CELL_ERROR_HRESULT_OFFSET = 0x800A0000
DISPATCH_METHOD_OR_PROPERTY = 3

# The indices of two methods in the vtable of IDispatch.
GET_IDS_OF_NAMES_INDEX = 5
INVOKE_INDEX = 6

# The sizes of structures and the offsets of their fields, in bytes.
GUID_SIZE = 16
VARIANT_SIZE = 24
VARIANT_VALUE_OFFSET = 8
SAFEARRAY_DATA_OFFSET = 16
SAFEARRAY_BOUNDS_OFFSET = 24
SAFEARRAYBOUND_SIZE = 8
EXCEPINFO_SIZE = 64
EXCEPINFO_DESCRIPTION_OFFSET = 16

oleaut32 = ctypes.WinDLL("oleaut32")
oleaut32.SafeArrayCreate.restype = c_void_p
oleaut32.SysAllocString.restype = c_void_p


class DispatchParameters(ctypes.Structure):
    """The DISPPARAMS structure."""

    _fields_ = (
        ("arguments", c_void_p),
        ("named_argument_ids", c_void_p),
        ("argument_count", c_uint),
        ("named_argument_count", c_uint),
    )


def pack_variant(type_tag, struct_format, value):
    """Return the bytes of a VARIANT whose value has the format `struct_format`."""
    return struct.pack(f"<Q{struct_format}", type_tag, value).ljust(VARIANT_SIZE, b"\0")


def get_data_address(safe_array_address):
    """Return the address of a SAFEARRAY's first element."""
    return c_void_p.from_address(safe_array_address + SAFEARRAY_DATA_OFFSET).value


def to_variant(value):
    """Convert a value of the VBA interpreter to the bytes of a VARIANT."""
    if isinstance(value, VBAArray):
        return pack_variant(VT_ARRAY | VT_VARIANT, "Q", create_safe_array(value))
    if value is EMPTY:
        return pack_variant(VT_EMPTY, "Q", 0)
    if value is MISSING:
        return pack_variant(VT_ERROR, "I", DISP_E_PARAMNOTFOUND)
    if isinstance(value, VBAErrorValue):
        return pack_variant(VT_ERROR, "I", CELL_ERROR_HRESULT_OFFSET + value.number)
    if isinstance(value, str):
        return pack_variant(VT_BSTR, "Q", oleaut32.SysAllocString(value))
    if isinstance(value, bool):
        return pack_variant(VT_BOOL, "h", -1 if value else 0)
    if isinstance(value, int):
        return pack_variant(VT_I4, "i", value)
    return pack_variant(VT_R8, "d", value)


def create_safe_array(array):
    """Copy a VBA array into a new SAFEARRAY of VARIANTs, and return its address."""
    bounds = []
    for lower_bound, upper_bound in array.bounds:
        bounds += [upper_bound - lower_bound + 1, lower_bound]
    bounds_buffer = (c_int32 * len(bounds))(*bounds)
    address = oleaut32.SafeArrayCreate(VT_VARIANT, array.dimensions, bounds_buffer)
    data = b"".join(map(to_variant, array.items))
    ctypes.memmove(get_data_address(address), data, len(data))
    return address


def read_variant(address):
    """Convert the VARIANT at `address` to a value of the VBA interpreter."""
    variant = ctypes.string_at(address, VARIANT_SIZE)
    type_tag, pointer = struct.unpack_from("<H6xQ", variant)
    if type_tag == VT_ARRAY | VT_VARIANT:
        return read_safe_array(pointer)
    if type_tag == VT_I4:
        return VBAInt(struct.unpack_from("<i", variant, VARIANT_VALUE_OFFSET)[0], "Long")
    if type_tag == VT_BSTR:
        return ctypes.wstring_at(pointer)
    assert type_tag == VT_R8, f"the server returned a VARIANT of the unexpected type {type_tag}"
    return struct.unpack_from("<d", variant, VARIANT_VALUE_OFFSET)[0]


def read_safe_array(address):
    """Convert the SAFEARRAY of VARIANTs at `address` to a VBA array."""
    dimension_count = ctypes.c_ushort.from_address(address).value
    bounds_bytes = ctypes.string_at(
        address + SAFEARRAY_BOUNDS_OFFSET, SAFEARRAYBOUND_SIZE * dimension_count
    )
    bounds = [
        (lower_bound, lower_bound + length - 1)
        for length, lower_bound in struct.iter_unpack("<Ii", bounds_bytes)
    ]
    array = VBAArray(bounds[::-1])  # A SAFEARRAY stores its last dimension first.
    data_address = get_data_address(address)
    array.items = [read_variant(data_address + VARIANT_SIZE * index) for index in range(array.size)]
    return array


class RealDll(VBAObject):
    """The DLL and the server's COM object, with the interface of `FakeDll`."""

    def __init__(self):
        self.commands = []
        self.last_request = None
        # The DLL stores the server's IDispatch pointer here, or an error message.
        self.server_variant = ctypes.create_string_buffer(VARIANT_SIZE)
        ctypes.WinDLL("ole32").CoInitialize(None)

    @method
    def LoadLibrary(self, path, flags):
        """Load the DLL, and return 0 on failure, as LoadLibraryExW does."""
        try:
            self.library = ctypes.WinDLL(path, winmode=flags)
        except OSError:
            return VBAInt(0, "Long")
        return VBAInt(1, "Long")

    @method
    def StartServer(self, command, mode):
        """Start the server if necessary. Return the error message, which is empty on success."""
        self.commands.append(command)
        status = self.library.XLPyDLLActivateAuto(
            self.server_variant, command.encode("mbcs"), int(mode)
        )
        return read_variant(ctypes.addressof(self.server_variant)) if status else ""

    @method
    def CallUDF(self, module_name, function_name, request):
        """Call a function in the server, and return its response as a VBA array."""
        self.last_request = request
        arguments = self.marshal_arguments(module_name, function_name, request)
        response = self.invoke_call_udf(arguments)
        try:
            return read_variant(ctypes.addressof(response))
        finally:
            self.free_response(response)

    def marshal_arguments(self, *arguments):
        """Return a buffer of VARIANTs in reverse order, as `IDispatch::Invoke` expects."""
        return ctypes.create_string_buffer(b"".join(map(to_variant, reversed(arguments))))

    def invoke_call_udf(self, arguments):
        """Invoke the server's CallUDF method with marshaled `arguments`, and return a VARIANT."""
        null_guid = ctypes.create_string_buffer(GUID_SIZE)
        member_name = ctypes.c_wchar_p("CallUDF")
        member_id = c_int32()
        status = self._call_dispatch_method(
            GET_IDS_OF_NAMES_INDEX, null_guid, byref(member_name), 1, 0, byref(member_id)
        )
        if status:
            raise VBARuntimeError(status, "the server has no CallUDF method")

        argument_count = len(arguments) // VARIANT_SIZE
        parameters = DispatchParameters(ctypes.addressof(arguments), None, argument_count, 0)
        response = ctypes.create_string_buffer(VARIANT_SIZE)
        exception_info = ctypes.create_string_buffer(EXCEPINFO_SIZE)
        status = self._call_dispatch_method(
            INVOKE_INDEX,
            member_id.value,
            null_guid,
            0,
            DISPATCH_METHOD_OR_PROPERTY,
            byref(parameters),
            response,
            exception_info,
            None,
        )
        if status:
            description = ctypes.c_wchar_p.from_buffer(exception_info, EXCEPINFO_DESCRIPTION_OFFSET)
            raise VBARuntimeError(status, description.value or "")
        return response

    def free_response(self, response):
        """Release the memory of a VARIANT that `invoke_call_udf` returned."""
        oleaut32.VariantClear(response)

    def _call_dispatch_method(self, vtable_index, *arguments):
        """Call a method of the server's IDispatch interface, and return its HRESULT."""
        dispatch = c_void_p.from_buffer(self.server_variant, VARIANT_VALUE_OFFSET)
        vtable = ctypes.cast(dispatch, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
        prototype = ctypes.WINFUNCTYPE(c_int32, *[c_void_p] * (1 + len(arguments)))
        return prototype(vtable[vtable_index])(dispatch, *arguments)
