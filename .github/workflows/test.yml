name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      # The desktop tests skip themselves unless the binary is there.
      - run: npx install-electron
      - name: Let the unpacked Electron have its sandbox
        if: runner.os == 'Linux'
        run: |
          sudo chown root node_modules/electron/dist/chrome-sandbox
          sudo chmod 4755 node_modules/electron/dist/chrome-sandbox
      - run: npm test
      # The desktop tests are among these.
      - run: npm run test:slow

  installer:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npm pkg set "homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: npm run dist
      - name: Install and try the deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run --auto-servernum node scripts/try-installed.mjs /opt/Midstream/midstream-app
          npm pack --pack-destination dist
      - name: Try the AppImage where user namespaces are allowed
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          xvfb-run --auto-servernum node scripts/try-installed.mjs dist/*.AppImage
      - name: Install and try the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*-arm64.dmg -mountpoint "$RUNNER_TEMP/image"
          cp -R "$RUNNER_TEMP/image/Midstream.app" /Applications
          codesign --verify --deep --strict /Applications/Midstream.app
          node scripts/try-installed.mjs /Applications/Midstream.app/Contents/MacOS/Midstream
      - name: Install and try the setup program
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item dist/*.exe).FullName -ArgumentList /S
          node scripts/try-installed.mjs "$env:ProgramFiles\Midstream\Midstream.exe"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          if-no-files-found: error
          path: |
            dist/*.dmg
            dist/*.exe
            dist/*.deb
            dist/*.AppImage
            dist/*.tgz
