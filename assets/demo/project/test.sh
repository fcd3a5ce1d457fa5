. ./duration.sh

passed=0 failed=0

check() {
  sleep 0.3 2>/dev/null # slow enough to watch
  got=$(duration "$1")
  if [ "$got" = "$2" ]; then
    passed=$((passed + 1))
    echo "ok    $1 is $2"
  else
    failed=$((failed + 1))
    echo "FAIL  $1 is $got, want $2"
  fi
}

check 59 0:00:59
check 754 0:12:34
check 3600 1:00:00
check 3725 1:02:05

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
