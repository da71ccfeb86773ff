# Ends a supervised command and all that it started once stdin closes, which happens even if the owner is killed.
# The first input line is the command's process group. $1 is an environment variable that its descendants inherit,
# which finds those that left the group. $2 is a file whose presence spares them all.
read -r group
while read -r _; do :; done
[ -e "$2" ] && exit 0

marked() {
  if [ -d /proc/self ]; then
    grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3
  else
    ps -axEww -o pid=,command= | awk -v mark="$1" 'index($0, mark "=") { print $1 }'
  fi
}

pids=$(marked "$1")
kill -TERM ${group:+-$group} $pids 2>/dev/null
for _ in 1 2 3 4 5 6 7 8 9 10; do
  [ -n "$pids" ] || break
  sleep 0.03
  pids=$(marked "$1")
done
kill -KILL ${group:+-$group} $pids 2>/dev/null
exit 0
