# The linter, Node 22 (the conformance suite needs it), and Debian's programs.
[ -x conda/bin/golangci-lint ] && [ -x conda/bin/node ] ||
  micromamba create -y -q -p "$PWD/conda" -c conda-forge golangci-lint=2.12.2 nodejs=22

missing=()
command -v chromium >/dev/null || missing+=(chromium)
command -v jq >/dev/null || missing+=(jq)
command -v ip >/dev/null || missing+=(iproute2)
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
if [ ${#missing[@]} -gt 0 ]; then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "${missing[@]}"
fi
