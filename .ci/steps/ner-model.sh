# A real model that finds names, for `omni curate --ner`.
export OMNI_TEST_NER="$OMNI_CI_TOOLS/bert-base-ner"
if [ ! -d "$OMNI_TEST_NER" ]; then
  python3 -m venv "$OMNI_CI_TOOLS/onnx"
  "$OMNI_CI_TOOLS/onnx/bin/pip" install -q 'onnx~=1.17' 'safetensors~=0.8' huggingface_hub
  rm -rf "$OMNI_TEST_NER.tmp"
  "$OMNI_CI_TOOLS/onnx/bin/python" .ci/tools/ner_to_onnx.py dslim/bert-base-NER "$OMNI_TEST_NER.tmp"
  mv "$OMNI_TEST_NER.tmp" "$OMNI_TEST_NER"
fi
