@echo off
rem Double-click this to install the irls_xl add-in for Excel. Close Excel first.
setlocal
if not exist "%~dp0install_excel.py" goto zipped
set PYTHON=py -3
py -3 -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul
if not errorlevel 1 goto install
set PYTHON=python
python -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul
if not errorlevel 1 goto install
echo Install Python 3.11 or later from https://www.python.org/downloads/ and try again.
goto failed

:zipped
echo Extract the whole zip file first, then run this from the extracted folder.
goto failed

:install
%PYTHON% "%~dp0install_excel.py"
if errorlevel 1 goto failed
pause
exit /b 0

:failed
pause
exit /b 1
