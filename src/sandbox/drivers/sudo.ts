/** A `sudo` for sandboxes, where the real one cannot work. */
export const SUDO_SCRIPT = `#!/bin/sh
# The sandbox's one user is root already, so this drops sudo's options and runs the command.
shell=
while [ $# -gt 0 ]; do
  case $1 in
    --) shift; break ;;
    --user | --group | --prompt) shift 2 ;;
    --login | --shell) shell=1; shift ;;
    --*) shift ;;
    -[ugpCT] | -[EHnS]*[ugp]) shift 2 ;;
    -[is] | -[EH][is] | -[is][EH]) shell=1; shift ;;
    -*) shift ;;
    *) break ;;
  esac
done
if [ $# -gt 0 ]; then exec env -- "$@"; fi
if [ -n "$shell" ]; then exec bash; fi
`;
