' The connection to the Python process that all workbooks share. xlwings' DLL starts that process,
' and terminates it when Excel exits.
' This is a class because a formula can call the procedures of a standard module, but not of a class.
Option Explicit

#If Win64 Then
    Private Const DLL_NAME As String = "$dll_name_64"
    Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "$dll_name_64" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#Else
    Private Const DLL_NAME As String = "$dll_name_32"
    Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "$dll_name_32" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryExW Lib "kernel32" (ByVal fileName As LongPtr, ByVal reserved As LongPtr, ByVal flags As Long) As LongPtr

Private Const START_IF_NOT_RUNNING As Long = 1
' Loads the DLL's dependencies from its directory or System32, never from the working directory.
Private Const DLL_SEARCH_FLAGS As Long = &H900
' Without this delay, every formula in a recalculation would wait for the same failed start.
Private Const RETRY_DELAY_SECONDS As Long = 20

Private isDllLoaded As Boolean
Private startErrorMessage As String
Private nextRetryTime As Date

' Calls the function named answer in server.py, and returns its response.
Public Function SendRequest(ByVal functionName As String, ByVal cellKey As String, ByRef packedArguments As Variant) As Variant
    SendRequest = ConnectToServer().CallUDF("$server_module", "answer", _
        Array(functionName, cellKey, packedArguments))
End Function

' Returns the server's COM object, and starts the server if it is not running.
Private Function ConnectToServer() As Object
    Dim result As Variant
    If Now < nextRetryTime Then RaiseServerError startErrorMessage
    If Not isDllLoaded Then LoadDll
    ' The DLL sets result to the COM object, or to an error message.
    If XLPyDLLActivateAuto(result, $server_command, START_IF_NOT_RUNNING) <> 0 Then
        startErrorMessage = "Python did not start. To find the cause, run: capm excel --check. " & result
        nextRetryTime = DateAdd("s", RETRY_DELAY_SECONDS, Now)
        RaiseServerError startErrorMessage
    End If
    Set ConnectToServer = result
End Function

' Loads xlwings' DLL by its absolute path, so that the Declare statement does not search for it.
Private Sub LoadDll()
    Dim dllPath As String
    dllPath = $dll_directory & "\" & DLL_NAME
    isDllLoaded = LoadLibraryExW(StrPtr(dllPath), 0, DLL_SEARCH_FLAGS) <> 0
    If Not isDllLoaded Then
        RaiseServerError dllPath & " cannot be loaded. If Python was moved or upgraded, " & _
            "close Excel and run: capm excel"
    End If
End Sub

Private Sub RaiseServerError(ByVal message As String)
    Err.Raise vbObjectError + 2, , message
End Sub
