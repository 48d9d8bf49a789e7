# sentence-transformers and ONNX Runtime, which scrimp's embeddings are compared
# with, and a model of each family that scrimp runs. conda-forge's PyTorch is a
# tenth of the size of PyPI's.
[ -x embeddings/bin/hf ] ||
  micromamba create -y -q -p "$PWD/embeddings" -c conda-forge python=3.12 \
    sentence-transformers=5.3 'pytorch=*=cpu_generic*' onnxruntime onnx

download() {
  [ -f "models/${1#*/}/model.safetensors" ] ||
    HF_HUB_DISABLE_TELEMETRY=1 HF_HOME=$PWD/models/.hub embeddings/bin/hf download --quiet "$1" \
      --local-dir "models/${1#*/}" --include '*.json' model.safetensors
}

download sentence-transformers/all-MiniLM-L6-v2
# A mirror of the hub may lack these two. Their tests have a tag of their own.
if download ibm-granite/granite-embedding-97m-multilingual-r2 && download ibm-granite/granite-embedding-107m-multilingual; then
  touch models/has-granite
fi
