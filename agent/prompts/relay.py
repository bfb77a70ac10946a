"""How tools and JSON formats are described to a model whose chat template drops them."""

TOOLS = """\
You may call these functions:
<tools>
{tools}
</tools>
To call one, reply with only {{"name": <function-name>, "arguments": <args-json-object>}}. \
If no function is needed, or you have its result, answer in plain words."""
RESULT = "Result of the function call: {result}"
FORMAT = "Answer in JSON that fits this schema: {schema}"
ANY_FORMAT = "Answer with a JSON object."  # Shown an empty schema, a small model writes a schema.
