# duration SECONDS prints a length of time as H:MM:SS.
duration() {
  local total=$1
  local hours=$((total / 3600))
  local minutes=$((total / 60))
  local seconds=$((total % 60))
  printf '%d:%02d:%02d\n' "$hours" "$minutes" "$seconds"
}
