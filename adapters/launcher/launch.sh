#!/bin/sh
# Starts a component of a packaged jar on Apache Storm, with what Shamal itself would give a child.
# Storm runs it in resources/. Its stdin and stdout are the protocol's, so no step before the last may touch them.
#
# launch.sh [--path FOLDERS] [--cwd FOLDER] [--libraries INTERPRETER INSTALLER FILE]... [--build LINE] STEP
#   STEP is `--run COMMAND...`, or `--serve ID` for a component that Shamal's own code runs.
set -eu
resources=$PWD
own=$resources/_shamal
adapters=$own/adapters

need() {
  command -v "$1" >/dev/null && return
  echo "shamal: \"$1\" was not found on $(uname -n). Install it on every supervisor. PATH is $PATH" >&2
  exit 127
}

# Storm drops the jar's mode bits.
[ ! -s "$own/executables" ] || xargs -0 chmod +x -- <"$own/executables" || true

export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$adapters/python/fallback"
export RUBYLIB="${RUBYLIB:+$RUBYLIB:}$adapters/ruby/fallback"
export RUBYOPT="${RUBYOPT:+$RUBYOPT }-rshamal_fallback"
preload=$(printf %s "$adapters/javascript/fallback/preload.cjs" | sed 's/["\\]/\\&/g')
export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$preload\""
export PATH="$PATH:$adapters/shell"

if [ -z "${SHAMAL_LIBRARIES:-}" ]; then
  # The account that Storm runs under often has no home.
  if [ -w "${HOME:-}" ]; then cache=${XDG_CACHE_HOME:-$HOME/.cache}/shamal; else cache=$own; fi
  export SHAMAL_LIBRARIES="$cache/libraries"
fi

while :; do
  case $1 in
    --path)
      PATH=$PATH:$2
      shift 2
      ;;
    --cwd)
      cd "./$2"
      shift 2
      ;;
    --libraries)
      need "$2"
      variables=$("$2" "$adapters/libraries/$3" "$resources/$4" </dev/null)
      while IFS= read -r variable; do export "${variable?}"; done <<END
$variables
END
      shift 4
      ;;
    --build)
      built=$own/built-$(printf '%s\n' "$PWD" "$2" | cksum | tr ' ' -)
      # shellcheck disable=SC2016
      flock "$own/build.lock" sh -c '[ -e "$1" ] || { sh -c "$2" >"$1.log" 2>&1 && : >"$1"; }' - "$built" "$2" </dev/null || {
        echo "shamal: the build failed: $2" >&2
        tail -n 20 "$built.log" >&2
        exit 1
      }
      shift 2
      ;;
    --serve)
      need node
      exec node "$own/serve.mjs" "$2"
      ;;
    --run)
      shift
      need "$1"
      exec "$@"
      ;;
    *)
      echo "launch.sh: unknown argument $1" >&2
      exit 2
      ;;
  esac
done
