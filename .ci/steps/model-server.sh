# A real model server for the tests: llama.cpp from conda-forge, with a small instruction model.
export OMNI_TEST_MODEL=HuggingFaceTB/SmolLM2-135M-Instruct
llama_server="$(command -v llama-server || echo "$OMNI_CI_TOOLS/llama/bin/llama-server")"
llama_weights="$OMNI_CI_TOOLS/smollm2-135m.gguf"

if [ ! -x "$llama_server" ]; then
  micromamba create -y -q -p "$OMNI_CI_TOOLS/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$llama_weights" ]; then
  python3 -m venv "$OMNI_CI_TOOLS/gguf"
  "$OMNI_CI_TOOLS/gguf/bin/pip" install -q 'gguf~=0.19' 'safetensors~=0.8' huggingface_hub
  "$OMNI_CI_TOOLS/gguf/bin/python" .ci/tools/to_gguf.py "$OMNI_TEST_MODEL" "$llama_weights.tmp"
  mv "$llama_weights.tmp" "$llama_weights"
fi

llama_port="$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })")"
# One thread: llama.cpp's threads spin while they wait for each other, and the tests share the cores.
"$llama_server" --model "$llama_weights" --alias "$OMNI_TEST_MODEL" --host 127.0.0.1 --port "$llama_port" \
  --ctx-size 8192 --parallel 1 --threads 1 --no-webui >"$OMNI_CI_TOOLS/llama.log" 2>&1 &
llama_pid=$!
# It ends with this shell, however that ends, and leaves the EXIT trap to other steps.
(
  while kill -0 $$ && kill -0 "$llama_pid"; do sleep 1; done
  kill "$llama_pid"
) >/dev/null 2>&1 &

if ! curl --silent --fail --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$llama_port/health" >/dev/null; then
  cat "$OMNI_CI_TOOLS/llama.log"
  exit 1
fi
export OMNI_TEST_SERVER="http://127.0.0.1:$llama_port/v1"
