"""Drives the shop with the official Python client: shop.py PROGRAM URL TOKEN"""

import asyncio
import json
import sys

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

PROGRAM, URL, TOKEN = sys.argv[1:]


def over_stdio(*options):
    return StdioServerParameters(command=PROGRAM, args=["serve", *options])


def over_http():
    return streamable_http_client(URL, http_client=httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}))


async def as_support(server, mode):
    questions, answers = [], ["decline", "accept"]

    async def ask(_context, question):
        questions.append(question.message)
        action = answers.pop(0)
        return types.ElicitResult(action=action, content={} if action == "accept" else None)

    async with Client(server, mode=mode, elicitation_callback=ask) as client:
        assert (client.protocol_version == "2026-07-28") == (mode == "auto"), client.protocol_version
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "revenue_report" not in tools and tools["order_get"].annotations.read_only_hint

        # The client checks structured content against the output schema.
        order = await client.call_tool("order_get", {"orderId": "2025A0001"})
        assert tools["order_get"].output_schema and order.structured_content["customer"]["phone"] == "[hidden]", order
        assert json.loads(order.content[0].text) == order.structured_content
        assert (await client.call_tool("shipment_track", {"order_id": "2026A0002"})).content[0].text == "运输中，预计明天送达。"

        wrong = await client.call_tool("order_search", {"limit": 500})
        assert wrong.is_error and "from 1 to 100" in wrong.content[0].text, wrong
        down = await client.call_tool("return_pickup", {"order_id": "2025A0001", "day": "2026-04-02"})
        assert down.is_error and "carrier.internal" not in down.content[0].text, down
        try:
            await client.call_tool("get_order", {})
            raise AssertionError("an unknown tool was called")
        except MCPError as error:
            assert error.code == -32602 and "order_get" in error.message, error

        cancels = [await client.call_tool("order_cancel", {"order_id": "2026A0003"}) for _ in range(2)]
        assert [cancel.is_error for cancel in cancels] == [True, False], cancels
        assert len(questions) == 2 and "2026A0003" in questions[0], questions


async def as_analyst(mode):
    async with Client(over_stdio("--agent", "analyst"), mode=mode) as client:
        started = (await client.call_tool("revenue_report", {"year": 2026})).content[0].text
        query = json.loads(started[started.index("{") : started.rindex("}") + 1])
        report = await client.call_tool("query_task_result", {**query, "wait_seconds": 10})
        assert report.structured_content["result"][0]["orders"] == 3, report

        cut = (await client.call_tool("ledger_dump", {})).content
        head, note = cut[0].text.split("\n")
        rest = await client.call_tool("read_more", json.loads(note[note.index("{") : -2]))
        assert len(cut) == 1 and len(json.loads(head + rest.content[0].text)) == 4


async def main():
    for mode in ["auto", "legacy"]:
        await as_support(over_stdio("--user", "u-1", "--scopes", "order:write"), mode)
        await as_support(over_http(), mode)
        await as_analyst(mode)
        print(f"Python, {mode}: stdio and HTTP work")


asyncio.run(asyncio.wait_for(main(), 120))
