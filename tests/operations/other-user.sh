#!/usr/bin/env bash
# Root works on a data folder that belongs to a service's user, and must not lock that user out.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$HOME"
# shellcheck source=tests/operations/visit.sh
source "$root/tests/operations/visit.sh"

cp "$(command -v munin)" .
chmod 755 .
install -d -o nobody -g nogroup data
as_service() { setpriv --reuid nobody --regid nogroup --clear-groups ./munin "$@"; }

set_up
munin backup root.db >/dev/null 2>&1
expect "the service can use what root's commands left" '^ok +permissions' "$(as_service doctor 2>&1 || true)"
expect 'a restore as root is refused' 'sudo -u' "$(munin restore root.db 2>&1 || true)"
expect 'so is reindex' 'sudo -u' "$(munin reindex 2>&1 || true)"
chown nobody root.db
expect 'a restore as the service' '^Restored' "$(as_service restore root.db)"
chown root data/munin.db
expect "doctor finds a file that is root's" 'Mend: chown -R' "$(as_service doctor 2>&1 || true)"
