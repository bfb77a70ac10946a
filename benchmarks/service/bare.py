"""The least chat service that FastAPI, LangChain and a history in Redis make."""

import json
import os
from collections.abc import AsyncIterator
from typing import Any

from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
from redis.asyncio import Redis

app = FastAPI()
model = ChatOpenAI(model="simulated", base_url=os.environ["TACTFUL_BASE_URL"], api_key="none")
redis = Redis.from_url(os.environ["TACTFUL_REDIS_URL"])


class Body(BaseModel):
    user: str
    messages: list[dict[str, Any]]


@app.post("/v1/chat/completions")
async def complete(body: Body) -> StreamingResponse:
    async def events() -> AsyncIterator[str]:
        key, reply = f"bare:{body.user}", ""
        history = [json.loads(each) for each in await redis.lrange(key, 0, -1)]
        async for chunk in model.astream([*history, *body.messages]):
            reply += chunk.text
            yield f"data: {json.dumps({'choices': [{'delta': {'content': chunk.text}}]})}\n\n"
        said = [*body.messages, {"role": "assistant", "content": reply}]
        await redis.rpush(key, *map(json.dumps, said))
        yield "data: [DONE]\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")
