Attribute VB_Name = "irls_xl_launcher"
Option Explicit
Option Private Module

' Starts the one Python process that serves every workbook. Only the user's own settings file
' says which Python that is: no workbook and no workbook's folder has a say.

#If Win64 Then
    Private Const DLL_NAME As String = "@dll64@"
    Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "@dll64@" (ByRef result As Variant, ByVal commandLine As String, ByVal activation As Long) As Long
#Else
    Private Const DLL_NAME As String = "@dll32@"
    Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "@dll32@" (ByRef result As Variant, ByVal commandLine As String, ByVal activation As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryA Lib "kernel32" (ByVal dllPath As String) As LongPtr

Private serverCommand As String

Public Function XLPy() As Object
    Dim server As Variant
    Dim dllPath As String
    If serverCommand = "" Then
        dllPath = HomeFolder() & DLL_NAME
        If LoadLibraryA(dllPath) = 0 Then Err.Raise 1000, , "could not load " & dllPath
        serverCommand = XLPyCommand(Interpreter())
    End If
    If XLPyDLLActivateAuto(server, serverCommand, 1) <> 0 Then
        serverCommand = ""
        Err.Raise 1000, , CStr(server)
    End If
    Set XLPy = server
End Function

Public Function XLPyCommand(ByVal python As String) As String
    XLPyCommand = Chr(34) & python & Chr(34) & " @server_arguments@"
End Function

Private Function HomeFolder() As String
    HomeFolder = Environ("USERPROFILE") & "\@home@\"
End Function

Private Function Interpreter() As String
    Dim channel As Integer
    Dim label As String
    Dim python As String
    channel = FreeFile
    Open HomeFolder() & "@settings@" For Input As #channel
    Input #channel, label, python
    Close #channel
    Interpreter = python
End Function
