# shellcheck shell=bash
# Shared by the other scripts: installs what is missing, and builds.
# Source it from the project's root.

BUILD_PACKAGES=(clang-22 lld-22 llvm-22-dev libmlir-22-dev mlir-22-tools liblld-22-dev libzstd-dev zlib1g-dev
  libgtest-dev cmake ninja-build ccache qemu-user rocm-device-libs python3)
TEST_PACKAGES=(llvm-22-tools chromium python3-venv libc6-dev-riscv64-cross libgcc-12-dev-riscv64-cross
  openssh-client libnss-wrapper libwrap0 gdb-multiarch)
LINT_PACKAGES=(clang-format-22 clang-tidy-22 shellcheck git python3-dev)
export BUILD_PACKAGES TEST_PACKAGES LINT_PACKAGES

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Elsewhere package names differ, so only the main programs can be checked.
check_other_system() {
  local program missing=()
  for program in clang++-22 llvm-config-22 cmake ninja qemu-riscv64; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]} > 0)) || return 0
  cat >&2 <<MESSAGE
Packages are installed automatically only on Debian 12. This system lacks: ${missing[*]}.
Install its equivalents of these, and run this command again:
  $*
With LLVM 22 under other names, configure by hand:
  cmake --preset default -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DLLVM_CONFIG=/path/to/llvm-config
  cmake --build --preset default
MESSAGE
  return 1
}

# install_packages NAME...
install_packages() {
  if ! is_debian_12; then
    check_other_system "$@"
    return
  fi
  local package missing=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_python_packages ENVIRONMENT REQUIREMENTS
# The tests' Python packages live under build/, away from the system's.
install_python_packages() {
  local environment=$1 requirements=$2
  cmp -s "$requirements" "$environment/requirements.txt" && return
  echo "Installing into $environment: $(tr '\n' ' ' <"$requirements")"
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$requirements"
  cp "$requirements" "$environment/requirements.txt"
}

# Debian 12 has QEMU 7.2, which lacks bf16 and much of RVA23. This takes QEMU 10 from the backports suite of the
# machine's own mirror, and puts it where the built tool looks for a newer one. The system's packages stay as they are.
unpack_newer_qemu() {
  local program=build/libexec/tilewright/qemu-riscv64 state=$PWD/build/backports mirror
  [[ -x $program ]] && return
  if ! is_debian_12; then
    echo "The tests of bf16 and RVA23 need QEMU 9 or later, on PATH or as $program." >&2
    return
  fi
  # shellcheck disable=SC2016 # The field is apt's.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main' | sed -n 1p)
  echo "Unpacking QEMU from bookworm-backports into $program"
  mkdir -p "$state/lists/partial" "$(dirname "$program")"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm-backports main" >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update --error-on=any
  (cd "$state" && "${apt[@]}" download qemu-user/bookworm-backports)
  dpkg-deb --fsys-tarfile "$state"/qemu-user_*.deb | tar --extract --directory="$state" ./usr/bin/qemu-riscv64
  mv "$state/usr/bin/qemu-riscv64" "$program"
  rm -r "$state"
}

# build TARGET...
build() {
  cmake --preset default --log-level=WARNING >/dev/null
  # Ninja's default of two extra jobs only costs memory.
  cmake --build --preset default --parallel "$(nproc)" --target "$@"
}

# Installing openssh-server would start a service that the whole network can reach, so this takes only its program.
# The libraries that it needs come with openssh-client and libwrap0.
unpack_sshd() {
  local folder=$PWD/build/openssh-server
  [[ -x /usr/sbin/sshd || -x $folder/usr/sbin/sshd ]] && return
  if ! is_debian_12; then
    echo "The tests of --remote need OpenSSH's ssh and sshd, and nss_wrapper." >&2
    return
  fi
  echo "Unpacking openssh-server into $folder"
  mkdir -p "$folder"
  local download=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" download openssh-server)
  # The mirror may no longer have the version that old lists name.
  (cd "$folder" && { "${download[@]}" || { as_root apt-get update -qq && "${download[@]}"; }; })
  dpkg-deb --extract "$folder"/openssh-server_*.deb "$folder"
}

# label_wheel WHEEL FOLDER
# Writes the wheel to the folder, under the name that tells pip where it runs. Fails if it needs a glibc after 2.35, or
# comes to more than 45 MiB.
label_wheel() {
  local written
  auditwheel repair --plat "manylinux_2_35_$(uname -m)" --only-plat --wheel-dir "$2" "$1" 2>&1 | tail -n 1
  for written in "$2"/*.whl; do
    if (($(stat --format=%s "$written") > 45 << 20)); then
      echo "$written is larger than 45 MiB" >&2
      return 1
    fi
  done
}
