appId: dev.midstream.app
productName: Midstream
directories:
  output: dist
  buildResources: assets
icon: assets/icon.png
files:
  - out/main
  # These fit only the Node that built the app.
  - "!out/main/*.cache"
  - out/renderer
  - assets/icon.png
  - "!node_modules/@photostructure/sqlite/{src,doc}"
# `run` has an agent's own Node load a script from here, and only Electron can read an archive.
asar: false
# SQLite ships Node-API binaries, which need no rebuild.
npmRebuild: false
publish: null
toolsets:
  # The default needs libfuse2, and starts every app without its sandbox.
  appimage: "1.0.3"
# Windows would make Midstream the default for every type listed here, so HAR is offered only on macOS.
fileAssociations:
  - ext: midstream
    name: Midstream fixture
    mimeType: application/x-midstream
    role: Viewer
mac:
  category: public.app-category.developer-tools
  # Apple Silicon calls an app with no signature at all damaged. The hardened runtime refuses an ad-hoc one's libraries.
  identity: "-"
  hardenedRuntime: false
  fileAssociations:
    - ext: har
      name: HTTP Archive
      role: Viewer
      rank: Alternate
  target:
    - target: dmg
      arch: [arm64, x64]
win:
  target: nsis
nsis:
  # File associations need an installation for all users.
  perMachine: true
linux:
  category: Development
  maintainer: The Midstream maintainers
  # `midstream` is the command line.
  executableName: midstream-app
  # The deb installs the AppArmor profile that the sandbox needs from Ubuntu 24.04 on.
  target: [deb, AppImage]
