# sentence-transformers and ONNX Runtime, which scrimp's embeddings are compared
# with, and a model of each family that scrimp runs. conda-forge's PyTorch is a
# tenth of the size of PyPI's.
[ -x embeddings/bin/hf ] ||
  micromamba create -y -q -p "$PWD/embeddings" -c conda-forge python=3.12 \
    sentence-transformers=5.3 'pytorch=*=cpu_generic*' onnxruntime onnx

for model in ibm-granite/granite-embedding-97m-multilingual-r2 \
  ibm-granite/granite-embedding-107m-multilingual sentence-transformers/all-MiniLM-L6-v2; do
  [ -f "models/${model#*/}/model.safetensors" ] ||
    HF_HUB_DISABLE_TELEMETRY=1 HF_HOME=$PWD/models/.hub embeddings/bin/hf download --quiet "$model" \
      --local-dir "models/${model#*/}" --include '*.json' model.safetensors
done
