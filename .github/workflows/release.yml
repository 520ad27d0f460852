# Builds the wheel for a version tag, tries it on the oldest glibc that it claims, and attaches it to the tag's release.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

# The tag reaches the scripts as the variable GITHUB_REF_NAME, never as their text.
defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - name: Install git and make
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the project's version
        run: |
          if ! grep -qF "project(warplint VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt; then
            echo "::error file=CMakeLists.txt::The project's version is not that of the tag."
            exit 1
          fi
      - run: make wheel
      - uses: actions/upload-artifact@v6
        with:
          name: wheel
          path: build/dist/*.whl
          if-no-files-found: error

  smoke-test:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          sparse-checkout: examples
      - uses: actions/download-artifact@v7
        with:
          name: wheel
          path: dist
      - name: Install and run the wheel on glibc 2.28, with no compiler and no toolkit
        run: |
          docker run --rm -i -e GITHUB_REF_NAME -v "$PWD:/source:ro" -w /tmp almalinux:8 bash -s <<'END'
          set -euxo pipefail
          test "$(getconf GNU_LIBC_VERSION)" = "glibc 2.28"
          dnf install -y -q python3.12 python3.12-pip < /dev/null
          python3.12 -m venv venv
          venv/bin/pip install --no-index /source/dist/*.whl
          PATH=$PWD/venv/bin:$PATH
          cp /source/examples/matvec.cu .

          warplint --version | grep -F "warplint ${GITHUB_REF_NAME#v} "
          warplint explain bank-conflict | grep -x '# bank-conflict'
          status=0
          warplint matvec.cu > findings.txt || status=$?
          cat findings.txt
          test "$status" -eq 1
          grep -F '[uncoalesced-access]' findings.txt
          grep -F '[bank-conflict]' findings.txt
          test -x venv/bin/warplint-clangd
          test -f venv/lib/warplint-tidy.so
          END

  # The only job that can write. It runs none of the repository's code.
  publish:
    needs: smoke-test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: wheel
          path: dist
      # Users pin a wheel by its URL, so one that is already attached is never replaced.
      - name: Attach the wheel to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" dist/*.whl
          else
            gh release create "$GITHUB_REF_NAME" dist/*.whl --verify-tag --title "warplint ${GITHUB_REF_NAME#v}" \
              --notes "See the [changelog]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
          fi
