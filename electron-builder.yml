appId: dev.midstream.app
productName: Midstream
directories:
  output: dist
  buildResources: assets
icon: assets/icon.png
files:
  - out/main
  - out/renderer
  - assets/icon.png
  - "!node_modules/@photostructure/sqlite/{src,doc}"
# SQLite ships Node-API binaries, which need no rebuild but cannot load from inside an archive.
npmRebuild: false
asarUnpack:
  - "**/*.node"
publish: null
fileAssociations:
  - ext: midstream
    name: Midstream fixture
    mimeType: application/x-midstream
    role: Viewer
  - ext: har
    name: HTTP Archive
    mimeType: application/x-har
    role: Viewer
    rank: Alternate
mac:
  category: public.app-category.developer-tools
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
  target: AppImage
