"""Runs exported tool lists, and our answers to replies, through each vendor's SDK. Nothing is sent."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import anthropic
import botocore.session
from botocore.validate import validate_parameters
from google.genai import types as gemini
from jsonschema import Draft202012Validator
from mcp.shared.tool_name_validation import validate_tool_name
from mcp_types import Tool
from openai.types import chat, responses
from pydantic import ConfigDict, TypeAdapter
from skills_ref import validate as validate_folder

CONVERSE = botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape


def exhaust(value):
    """pydantic checks an iterable field only as it is read."""
    if isinstance(value, (dict, list, Iterator)):
        for inner in value.values() if isinstance(value, dict) else value:
            exhaust(inner)


def typed(kind):
    adapter = TypeAdapter(list[kind], config=ConfigDict(extra="forbid"))
    return lambda items: exhaust(adapter.validate_python(items))


def converse(**request):
    validate_parameters({"modelId": "model", **request}, CONVERSE)


def essence(schema):
    """Without what Anthropic's rewrite changes even in a schema that it takes."""
    changed = ("description", "pattern", "default", "type" if "enum" in schema else None)
    kept = {key: value for key, value in schema.items() if key not in changed}
    if "properties" in kept:
        kept["properties"] = {name: essence(inner) for name, inner in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = essence(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [essence(branch) for branch in kept["anyOf"]]
    return kept


def check_anthropic(tools):
    typed(anthropic.types.ToolParam)(tools)
    for tool in tools:
        if tool.get("strict"):
            assert essence(anthropic.transform_schema(tool["input_schema"])) == essence(tool["input_schema"]), tool


def check_mcp(tools):
    for tool in tools:
        Tool.model_validate(tool)
        assert validate_tool_name(tool["name"]).is_valid, tool
        Draft202012Validator.check_schema(tool["inputSchema"])
        Draft202012Validator.check_schema(tool.get("outputSchema", {}))


TOOL_CHECKS = {
    "openai": typed(chat.ChatCompletionFunctionToolParam),
    "openai-responses": typed(responses.FunctionToolParam),
    "anthropic": check_anthropic,
    "gemini": lambda tools: gemini.Tool.model_validate({"functionDeclarations": tools}),
    "bedrock": lambda tools: converse(toolConfig={"tools": tools}),
    "mcp": check_mcp,
}

MESSAGE_CHECKS = {
    "OpenAi": typed(chat.ChatCompletionMessageParam),
    "OpenAiResponses": typed(responses.ResponseInputItemParam),
    "Anthropic": typed(anthropic.types.MessageParam),
    "Gemini": lambda messages: [gemini.Content.model_validate_json(json.dumps(message)) for message in messages],
    "Bedrock": lambda messages: converse(messages=messages),
}


def main(exports, snapshot):
    definitions = 0
    for name, check in TOOL_CHECKS.items():
        for path in [*exports.glob(f"*/{name}"), *exports.glob(f"*/{name}.strict")]:
            tools = json.loads(path.read_text())
            check(tools)
            definitions += len(tools)
    folders = list(exports.glob("*/skill-md/*"))
    for folder in folders:
        assert not validate_folder(folder), (folder, validate_folder(folder))
    messages = json.loads(snapshot.read_text().split("---\n", 2)[2])
    for provider, check in MESSAGE_CHECKS.items():
        check(messages[provider])
    assert definitions and folders
    print(f"{definitions} tool definitions, {len(folders)} skill folders and {len(messages)} conversations pass")


main(Path(sys.argv[1]), Path(sys.argv[2]))
