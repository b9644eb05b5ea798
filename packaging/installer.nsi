; The installer for Windows, of the bundle in FOLDER/dist/workbench. It installs for one user, so
; it needs no administrator.

Target amd64-unicode
SetCompressor zlib
RequestExecutionLevel user
ManifestDPIAware true

!include MUI2.nsh
!searchparse /file ../workbench/version.py 'VERSION = "' VERSION '"'
!define WINDOW "$INSTDIR\workbench-window.exe"
!define CLASSES "Software\Classes"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\Workbench"

Name Workbench
OutFile "${FOLDER}/dist/workbench-${VERSION}-setup.exe"
; There is no page to choose a folder, so that `_internal` in it is never somebody else's.
InstallDir "$LOCALAPPDATA\Programs\Workbench"

!define MUI_ICON "${FOLDER}/build/workbench.ico"
!define MUI_UNICON "${FOLDER}/build/workbench.ico"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be deleted, and must keep its libraries.
!macro RemoveProgram
  retry:
  ClearErrors
  Delete "${WINDOW}"
  IfErrors +2
  Delete "$INSTDIR\workbench.exe"
  IfErrors 0 +3
  MessageBox MB_RETRYCANCEL "Workbench is running. Close it, then retry." /SD IDCANCEL IDRETRY retry
  Abort
  RMDir /r "$INSTDIR\_internal"
!macroend

; Tables get Workbench under "Open with", and keep their usual program.
!macro ForEachTable command value
  ${command} HKCU "${CLASSES}\.csv\OpenWithProgids" Workbench.Table ${value}
  ${command} HKCU "${CLASSES}\.tsv\OpenWithProgids" Workbench.Table ${value}
  ${command} HKCU "${CLASSES}\.xlsx\OpenWithProgids" Workbench.Table ${value}
  ${command} HKCU "${CLASSES}\.parquet\OpenWithProgids" Workbench.Table ${value}
!macroend

!macro DeclareKind id title
  WriteRegStr HKCU "${CLASSES}\${id}" "" "${title}"
  WriteRegStr HKCU "${CLASSES}\${id}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\${id}\shell\open" FriendlyAppName Workbench
  WriteRegStr HKCU "${CLASSES}\${id}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

!macro AnnounceAssociations
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Section
  ; An earlier version's modules would otherwise mix with these.
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}/dist/workbench/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Workbench.lnk" "${WINDOW}"

  !insertmacro DeclareKind Workbench.Project "Workbench project"
  !insertmacro DeclareKind Workbench.Table "Table"
  WriteRegStr HKCU "${CLASSES}\.wbp" "" Workbench.Project
  !insertmacro ForEachTable WriteRegStr '""'
  !insertmacro AnnounceAssociations

  WriteRegStr HKCU "${UNINSTALL}" DisplayName Workbench
  WriteRegStr HKCU "${UNINSTALL}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL}" UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd

; Projects, unnamed work and settings are elsewhere, and stay.
Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Workbench.lnk"

  DeleteRegKey HKCU "${CLASSES}\Workbench.Project"
  DeleteRegKey HKCU "${CLASSES}\Workbench.Table"
  DeleteRegKey HKCU "${CLASSES}\.wbp"
  !insertmacro ForEachTable DeleteRegValue ""
  !insertmacro AnnounceAssociations
  DeleteRegKey HKCU "${UNINSTALL}"
SectionEnd
