# Chromium and Firefox, for the tests that open pages. One call installs both, since they share most of their libraries.
if ! command -v chromium >/dev/null || ! command -v firefox-esr >/dev/null; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium firefox-esr fonts-liberation >/dev/null
fi
OMNI_TEST_CHROMIUM="$(command -v chromium)"
OMNI_TEST_FIREFOX="$(command -v firefox-esr)"
export OMNI_TEST_CHROMIUM OMNI_TEST_FIREFOX
