#!/usr/bin/env bash
# Installs what the linters, the integration tests and the benchmark need into .tools/. Safe to run again.
# Usage: scripts/install-tools.sh TOOL...    (tools: base linters python streamparse ruby go storm zookeeper kafka flume quix bytewax redis memcached beanstalkd rabbitmq activemq postgresql mongodb deno node20 node24 chromium promtool otlp)
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .tools
tools=$(cd .tools && pwd -P)

as_root=()
[[ $EUID == 0 ]] || as_root=(sudo)

# need PACKAGE COMMAND...: installs a Debian package unless the command already succeeds.
need() {
  local package=$1
  if "${@:2}" >/dev/null 2>&1; then return; fi
  if ! command -v apt-get >/dev/null; then
    echo "install-tools: \`${*:2}\` fails and there is no apt-get. Install $package, then run this again." >&2
    exit 1
  fi
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "$package"
}

# once NAME VERSION COMMAND...: fills .tools/NAME by the command, unless that version is there in full.
once() {
  local folder=$tools/$1 version=$2
  if [[ -f $folder/.version && $(<"$folder/.version") == "$version" ]]; then return; fi
  echo "Installing .tools/$1" >&2
  rm -rf "$folder"
  mkdir -p "$folder"
  "${@:3}"
  echo "$version" >"$folder/.version"
}

# venv NAME REQUIREMENT...
venv() {
  need python3-venv python3 -c 'import ensurepip'
  once "$1" "$tools $(python3 --version) $*" create_venv "$@"
}

create_venv() {
  python3 -m venv "$tools/$1"
  if (($# > 1)); then "$tools/$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"; fi
}

install_storm() {
  STORM_HOME=$tools/storm bench/workloads/storm/stormctl install
  # storm.js is CommonJS, and would otherwise inherit this package's "type": "module".
  echo '{"type": "commonjs"}' >"$tools/storm/clients/package.json"
}

install_promtool() {
  unpack promtool prometheus
  # Some releases of Debian keep it in a package of its own.
  if [[ ! -x $tools/promtool/usr/bin/promtool ]]; then unpack promtool promtool; fi
}

# unpack NAME PACKAGE...: puts Debian's packages in .tools/NAME, since installing them would start a system service.
unpack() (
  cd "$tools/$1"
  "${as_root[@]}" apt-get -qq update
  apt-get -qq download "${@:2}"
  for package in *.deb; do dpkg-deb -x "$package" .; done
  rm ./*.deb
)

# Erlang is unpacked too, for it has a service of its own.
install_rabbitmq() {
  unpack rabbitmq rabbitmq-server \
    erlang-{asn1,base,crypto,eldap,inets,mnesia,os-mon,parsetools,public-key,runtime-tools,ssl,syntax-tools,tools,xmerl}
  sed -i "s|ROOTDIR=/usr/lib/erlang|ROOTDIR='$tools/rabbitmq/usr/lib/erlang'|" "$tools/rabbitmq/usr/lib/erlang/bin/erl"
}

# Of what it depends on, only the libraries are installed, and not the one for JIT.
install_postgresql() {
  local server library
  "${as_root[@]}" apt-get -qq update
  server=$(apt-cache depends postgresql | awk '/Depends: postgresql-[0-9]/ { print $2 }')
  for library in tzdata $(apt-cache depends "$server" | awk '/Depends: lib/ && !/llvm/ { print $2 }'); do
    need "$library" dpkg -s "$library"
  done
  unpack postgresql "$server"
  ln -s "usr/lib/postgresql/${server#postgresql-}/bin" "$tools/postgresql/bin"
}

# conda NAME PACKAGE: puts a program that Debian lacks in .tools/NAME/env.
conda() {
  if ! command -v micromamba >/dev/null; then
    echo "install-tools: $2 comes from conda-forge. Install micromamba, then run this again." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$tools/$1/env" --channel conda-forge "$2"
}

for tool in "$@"; do
  case $tool in
    base)
      need python3 command -v python3
      need jq command -v jq
      need procps command -v ps
      need curl command -v curl
      need openssl command -v openssl
      ;;
    linters)
      need shellcheck command -v shellcheck
      need rubocop command -v rubocop
      # mypy 2 cannot check for Python 3.9.
      venv linters ruff==0.17.8 mypy==1.19.1
      ;;
    python)
      venv venv pystorm==3.1.4 'msgpack>=1,<2'
      # pystorm brings simplejson, which changes how the stock storm.py encodes, so that one gets an empty venv.
      venv bare-venv
      ;;
    streamparse)
      # It imports pkg_resources, which later setuptools lack.
      venv streamparse streamparse==5.0.1 pystorm==3.1.4 'setuptools<81' 'msgpack>=1,<2'
      ;;
    ruby)
      need ruby command -v ruby
      need ruby-minitest ruby -e 'require "minitest"'
      ;;
    go) need golang-go command -v go ;;
    storm)
      need default-jdk-headless command -v javac
      need maven command -v mvn
      need iproute2 command -v ip
      once storm "$tools $(cat bench/workloads/storm/* | cksum)" install_storm
      ;;
    zookeeper)
      need zookeeper test -f /usr/share/java/zookeeper.jar
      need openssl command -v openssl
      need iproute2 command -v ip
      ;;
    kafka)
      need default-jdk-headless command -v javac
      need maven command -v mvn
      need openssl command -v openssl
      once kafka "$(cksum <scripts/kafka/pom.xml)" mvn -q -B -f scripts/kafka/pom.xml validate -Dhome="$tools/kafka"
      ;;
    flume)
      need default-jdk-headless command -v javac
      need maven command -v mvn
      once flume "$(cksum <scripts/flume/pom.xml)" mvn -q -B -f scripts/flume/pom.xml validate -Dhome="$tools/flume"
      ;;
    quix) venv quix quixstreams==3.28.1 ;;
    bytewax) venv bytewax bytewax==0.21.1 ;;
    redis) need redis-server command -v redis-server ;;
    memcached) need memcached command -v memcached ;;
    beanstalkd) once beanstalkd debian unpack beanstalkd beanstalkd ;;
    rabbitmq)
      need openssl command -v openssl
      once rabbitmq "$tools" install_rabbitmq
      ;;
    activemq)
      need openssl command -v openssl
      need default-jdk-headless command -v javac
      # The broker without the package "activemq", which is its system service.
      need libactivemq-java test -f /usr/share/java/activemq-stomp.jar
      ;;
    postgresql)
      need openssl command -v openssl
      once postgresql debian install_postgresql
      ;;
    mongodb)
      need openssl command -v openssl
      once mongodb "$tools 8" conda mongodb mongodb=8
      ;;
    deno) once deno 2.9.6 npm install --silent --no-audit --no-fund --prefix "$tools/deno" deno@2.9.6 ;;
    # The oldest release that package.json allows.
    node20) once node20 "$tools 20.19" conda node20 nodejs=20.19 ;;
    node24) once node24 "$tools" conda node24 nodejs=24 ;;
    chromium) need chromium command -v chromium ;;
    otlp) venv otlp 'opentelemetry-proto>=1.30,<2' ;;
    promtool) once promtool debian install_promtool ;;
    *)
      echo "install-tools: unknown tool \"$tool\". Choose from: base linters python streamparse ruby go storm zookeeper kafka flume quix bytewax redis memcached beanstalkd rabbitmq activemq postgresql mongodb deno node20 node24 chromium promtool otlp." >&2
      exit 2
      ;;
  esac
done
