# The optional package for `local:` embedders. It stays outside the checkout, so that the other tests run without it.
export OMNI_TEST_TRANSFORMERS="$OMNI_CI_TOOLS/transformers"
if [ ! -d "$OMNI_TEST_TRANSFORMERS/node_modules/@huggingface/transformers" ]; then
  # Its runtime's install script would fetch GPU libraries.
  npm install --prefix "$OMNI_TEST_TRANSFORMERS" --ignore-scripts --no-audit --no-fund @huggingface/transformers@4
fi
