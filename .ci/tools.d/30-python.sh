# The official Python SDK, as an independent client.
[ -x python/bin/python ] || python3 -m venv python
python/bin/python -c 'import mcp' 2>/dev/null || python/bin/pip install -q mcp==2.4.1
