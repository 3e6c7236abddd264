#!/bin/sh
# Installs Inference Workbench for this user, or upgrades it. With --uninstall, removes it.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
program=$data/inference-workbench
command=$HOME/.local/bin/workbench
entry=$data/applications/inference-workbench.desktop
icon=$data/icons/hicolor/scalable/apps/inference-workbench.svg
file_type=$data/mime/packages/inference-workbench.xml

tell_the_desktop() {
  if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime" >/dev/null 2>&1 || true; fi
  if command -v update-desktop-database >/dev/null; then update-desktop-database -q "$data/applications" || true; fi
}

uninstall() {
  if [ "$(readlink "$command")" = "$program/workbench" ]; then rm "$command"; fi
  rm -rf "$entry" "$icon" "$file_type" "$program" "${XDG_CACHE_HOME:-$HOME/.cache}/inference-workbench"
  tell_the_desktop
  echo "Inference Workbench has been removed. Your projects and preferences have been left as they are."
}

copy_the_program() {
  # The old version stays until the new one is whole.
  trap 'rm -rf "$program.new"' EXIT
  rm -rf "$program.new"
  cp -R "$here" "$program.new"
  chmod -R u+w "$program.new"
  rm -rf "$program"
  mv "$program.new" "$program"
}

install_for_this_user() {
  "$here/workbench" --version || { echo "This system is too old for the bundle; see docs/install.md." >&2; exit 1; }
  mkdir -p "$data"
  [ "$here" = "$(readlink -f "$program")" ] || copy_the_program
  inside=$program/_internal
  install -Dm644 "$inside/workbench/resources/icon.svg" "$icon"
  install -Dm644 "$inside/desktop/inference-workbench.xml" "$file_type"
  install -Dm644 "$inside/desktop/inference-workbench.desktop" "$entry"
  # A desktop entry escapes these characters once for its quotes and once more as text.
  quoted=$(printf %s "$program/workbench" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
  printf 'Exec="%s" %%F\n' "$quoted" >>"$entry"
  tell_the_desktop
  if command -v xdg-mime >/dev/null; then
    mkdir -p "${XDG_CONFIG_HOME:-$HOME/.config}"
    xdg-mime default inference-workbench.desktop application/x-inference-workbench || true
  fi
  mkdir -p "$(dirname "$command")"
  if [ ! -e "$command" ]; then
    ln -sf "$program/workbench" "$command"
  elif [ "$(readlink "$command")" != "$program/workbench" ]; then
    echo "$command is another program and has been left alone. This one is $program/workbench."
  fi
  missing=$(LD_LIBRARY_PATH=$inside ldd "$inside/PySide6/Qt/plugins/platforms/libqxcb.so" | awk '/not found/ {print $1}' | sort -u)
  [ -z "$missing" ] || echo "The window needs system libraries that are missing:" $missing >&2
  echo "Inference Workbench is in your applications menu. One more step takes a minute or two; Ctrl+C skips it."
  "$program/workbench" --prepare
}

case "${1:-}" in
  "") install_for_this_user ;;
  --uninstall) uninstall ;;
  *) echo "usage: install.sh [--uninstall]" >&2; exit 2 ;;
esac
