"""The workloads as FastMCP tools: peer-fastmcp.py calls WORKLOADS | registry | serve"""

import asyncio
import json
import statistics
import sys
import time
from typing import Annotated, Literal

from fastmcp import FastMCP
from pydantic import BaseModel, Field

Status = Literal["pending", "shipped", "delivered"]


class Price(BaseModel):
    cents: int
    currency: str


class Line(BaseModel):
    sku: str
    quantity: Annotated[int, Field(ge=1, le=999)]
    price: Price


async def add(a: int, b: int) -> dict:
    """Add two integers."""
    return {"total": a + b}


async def search(
    since: Annotated[str, Field(pattern=r"^\d{4}-\d{2}-\d{2}$")],
    status: Status,
    with_items: bool,
    customer: str | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
) -> dict:
    """Search orders."""
    found = [("2026A0001", 12900), ("2026A0002", 4350)]
    orders = [{"id": id, "status": status, "total_cents": cents, "placed_on": since} for id, cents in found]
    return {"orders": orders, "limit": limit, "customer": customer, "with_items": with_items}


async def total(lines: list[Line]) -> dict:
    """Add up line items."""
    return {"total": sum(line.price.cents * line.quantity for line in lines)}


async def listed(count: int) -> dict:
    """List orders."""
    orders = [{"id": f"2026A{n:04}", "status": "shipped", "total_cents": n, "placed_on": "2026-03-14"} for n in range(count)]
    return {"orders": orders, "limit": count, "customer": None, "with_items": False}


def server(searches=0):
    tools = {"add": add, "search": search, "total": total, "list": listed}
    tools |= {f"fill{n}": add for n in range(96)} | {f"search{n}": search for n in range(searches)}
    mcp = FastMCP("bench")
    for name, function in tools.items():
        mcp.tool(function, name=name)
    return mcp


async def call(mcp, tool, arguments):
    return (await mcp.call_tool(tool, json.loads(arguments))).content[0].text


async def nanoseconds(run):
    times = []
    while len(times) < 5 or sum(times) < 5e7:
        start = time.thread_time_ns()
        await run()
        times.append(time.thread_time_ns() - start)
    return statistics.median(times)


async def calls(path):
    mcp = server()
    for workload, tool, arguments, answer in json.load(open(path, encoding="utf-8")):
        assert json.loads(await call(mcp, tool, arguments)) == json.loads(answer)
        ns = await nanoseconds(lambda: call(mcp, tool, arguments))
        print(json.dumps({"system": "FastMCP", "workload": workload, "ns": ns}))


async def registry():
    async def as_text():
        return ",".join(tool.to_mcp_tool().model_dump_json(by_alias=True, exclude_none=True) for tool in await mcp.list_tools())

    began = time.thread_time_ns()
    mcp = server(900)
    await call(mcp, "search", '{"since":"2026-03-14","status":"shipped","with_items":true}')
    answered = time.thread_time_ns()
    await as_text()
    print(answered - began, time.thread_time_ns() - answered, await nanoseconds(as_text))


match sys.argv[1:]:
    case ["calls", path]:
        asyncio.run(calls(path))
    case ["registry"]:
        asyncio.run(registry())
    case _:
        server().run(show_banner=False, log_level="ERROR")
