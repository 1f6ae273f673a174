"""What the clients send, held to the official packages' types and to each service's refusals."""

import json
import re
from collections.abc import Iterable
from contextlib import contextmanager

import pytest
from pydantic import TypeAdapter

from canary.app.wiring.home import folder_home
from canary.app.wiring.models import language_models
from canary.common.errors import BadInput
from canary.hedging.deciders.factory import make_decider
from canary.hedging.jobs.models import save_model
from canary.hedging.llm.names import list_price
from canary.hedging.model.conversation import Tokens
from tests.hedging.deciders.test_agent import BUY, POOL, decide
from tests.support.backtests import Anthropic, Bedrock, OpenAi
from tests.support.loopback import Answer, Loopback

OPTIONS = {"temperature": 0, "seed": 7, "reasoning": "low"}
CLAUDE, NOVA = "bedrock:us.anthropic.claude-sonnet-4-6", "bedrock:us.amazon.nova-2-lite-v1:0"
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}


@pytest.fixture
def talk(home_folder):
    @contextmanager
    def talking(model, *script, path="", **parameters):
        home = folder_home(home_folder)
        with Loopback(*script) as server:
            save_model(home.store, model, server.url + path)
            yield (
                make_decider(
                    "agent",
                    {"formation_days": 120} | parameters,
                    models=language_models(home, sleep=lambda _: None),
                ),
                server,
            )

    return talking


@pytest.fixture
def sent_to(talk):
    def bodies(model, *script, **parameters):
        with talk(model, *script, **parameters) as (agent, server):
            assert decide(agent)[0] == "LONG_SHORT"
        return [sent.json for sent in server.requests]

    return bodies


def as_typed(value):
    """The package's lists are checked only as they are read."""
    if isinstance(value, dict):
        return {name: as_typed(each) for name, each in value.items()}
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [as_typed(each) for each in value] if is_list else value


def assert_official(bodies, parameters):
    """A field that the type does not know is dropped, and so shows as a difference."""
    adapter = TypeAdapter(parameters)
    assert [as_typed(adapter.validate_python(body)) for body in bodies] == bodies


def response(*output, **more):
    from openai.types.responses import Response

    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    usage["input_tokens_details"] = {"cached_tokens": 60, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 5}
    fixed = {"id": "resp_1", "object": "response", "created_at": 0, "model": "m", "tools": []}
    fixed |= {"tool_choice": "auto", "parallel_tool_calls": True}
    made = Response(**fixed, output=list(output), usage=usage, **more)
    return Answer(made.model_dump(mode="json"))


def call(name, arguments):
    return {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "c1",
        "name": name,
        "arguments": json.dumps(arguments),
    }


def refusal(message):
    return Answer({"error": {"message": message}, "message": message}, 400)


def test_responses_echo_reasoning_but_never_without_what_it_led_to(sent_to):
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

    words = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
    words["content"] = [
        {"type": "output_text", "text": "Reading.", "annotations": [], "logprobs": []}
    ]
    cut = response(THOUGHT, status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    script = response(THOUGHT, words, call(*POOL)), cut, response(call(*BUY))

    bodies = sent_to("openai:gpt-6.1-sol", *script, path="/v1/responses", reasoning="low")

    assert_official(bodies, ResponseCreateParamsNonStreaming)
    _, *items = bodies[-1]["input"]
    assert " ".join(item.get("type") or item["role"] for item in items) == (
        "user reasoning message function_call function_call_output user"
    )
    assert (items[1], items[4]["call_id"]) == (THOUGHT, "c1")
    assert "cut off" in items[-1]["content"]
    assert bodies[0].items() >= {"store": False}.items()
    assert bodies[0]["reasoning"]["effort"] == "low"


def test_chat_completions_send_the_options_that_are_set_and_no_others(sent_to):
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    bodies = sent_to("openai:m", OpenAi.reply(POOL), OpenAi.reply(), OpenAi.reply(BUY), **OPTIONS)
    (bare,) = sent_to("openai:m", OpenAi.reply(BUY))

    assert_official(bodies, CompletionCreateParamsNonStreaming)
    assert bodies[0].items() >= {"temperature": 0, "seed": 7, "reasoning_effort": "low"}.items()
    assert set(bare) == {"model", "messages", "stream", "tools", "tool_choice", "max_tokens"}


def test_a_gateway_that_sends_tools_to_responses_is_followed_there(talk):
    moved = refusal("Function tools are not supported in /v1/chat/completions. Use /v1/responses.")
    with talk("openai:m", moved, response(call(*BUY)), path="/v1") as (agent, server):
        decide(agent)

    assert [sent.path for sent in server.requests] == ["/v1/chat/completions", "/v1/responses"]


def test_a_budget_of_tokens_is_refused_where_only_an_effort_can_be_sent(talk):
    with pytest.raises(BadInput, match="an effort"), talk("openai:m", Answer(), reasoning=2000):
        pass


@pytest.mark.filterwarnings("error")
def test_claude_on_bedrock_reasons_caches_and_gets_its_signed_reasoning_back(sent_to):
    thought = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "signed"}}}
    first = Bedrock.reply(POOL)
    first.body["output"]["message"]["content"][0] = thought

    last = sent_to(CLAUDE, first, Bedrock.reply(BUY), reasoning="low")[-1]

    assert last["messages"][1]["content"][0] == thought
    assert "cachePoint" in last["system"][-1]
    assert "thinking" in last["additionalModelRequestFields"]


@pytest.mark.parametrize(
    ("effort", "settings"), [("high", {}), ("low", {"maxTokens": 16_000, "temperature": 0})]
)
def test_nova_2_takes_no_limit_and_no_temperature_beside_high_reasoning(sent_to, effort, settings):
    (sent,) = sent_to(NOVA, Bedrock.reply(BUY), reasoning=effort, temperature=0)

    assert sent.get("inferenceConfig", {}) == settings
    assert sent["additionalModelRequestFields"] == {
        "reasoningConfig": {"type": "enabled", "maxReasoningEffort": effort}
    }


def test_a_model_that_refuses_a_long_reply_is_asked_for_a_short_one(sent_to):
    refused = refusal("The maximum tokens you requested exceeds the model limit of 4096.")

    assert sent_to(CLAUDE, refused, Bedrock.reply(BUY))[-1]["inferenceConfig"]["maxTokens"] == 4096


def claude(*call):
    usage = {"input_tokens": 40, "output_tokens": 10, "cache_read_input_tokens": 960}
    return Anthropic.reply(call, model="claude-sonnet-4-6", usage=usage)


def test_anthropic_is_reached_by_name_with_its_reasoning_its_cache_and_its_own_key(
    talk, home_folder
):
    secrets = folder_home(home_folder).secrets
    secrets.put("model/key", "sk-of-openai")
    secrets.put("model/anthropic/key", "sk-of-anthropic")

    with talk("anthropic:claude-sonnet-4-6", claude(*BUY), reasoning="high") as (agent, server):
        _, figures = decide(agent)

    (sent,) = server.requests
    assert (sent.path, re.findall("sk-of-[a-z]+", str(sent.headers))) == (
        "/v1/messages",
        ["sk-of-anthropic"],
    )
    assert (sent.json["output_config"], "thinking" in sent.json) == ({"effort": "high"}, True)
    assert "cache_control" in sent.json["system"][-1]
    assert (figures["input_tokens"], figures["served_model"]) == (1000, "claude-sonnet-4-6")


def test_ollama_is_reached_by_name_at_its_plain_address(talk):
    reply = OpenAi.reply(BUY, id="1", object="chat.completion", model="qwen3:8b")
    reply.body["choices"][0]["index"], reply.body["usage"]["total_tokens"] = 0, 110

    with talk("ollama:qwen3:8b", reply) as (agent, server):
        assert decide(agent)[0] == "LONG_SHORT"

    assert server.requests[0].path == "/v1/chat/completions"


@pytest.mark.parametrize("details", [{"completion_tokens_details": {"reasoning_tokens": 2809}}, {}])
def test_reasoning_that_only_the_total_counts_is_counted(talk, details):
    usage = {"prompt_tokens": 100, "completion_tokens": 1499, "total_tokens": 4408} | details

    with talk("openai:grok-4", OpenAi.reply(BUY, usage=usage)) as (agent, _):
        assert decide(agent)[1]["output_tokens"] == 4308


def test_a_server_that_reports_no_usage_is_still_counted(talk):
    with talk("openai:m", OpenAi.reply(BUY, usage=None)) as (agent, _):
        assert decide(agent)[1]["input_tokens"] > 1000


def test_openais_key_in_the_environment_is_not_sent_to_another_server(talk, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-openai")

    with talk("openai:m", OpenAi.reply(BUY)) as (agent, server):
        decide(agent)

    assert "sk-of-openai" not in str(server.requests[0].headers)


def test_a_silent_server_is_given_up_on_after_the_timeout(talk):
    with talk("openai:m", Answer(stall=True), OpenAi.reply(BUY), timeout=0.5) as (agent, server):
        assert (decide(agent)[0], len(server.requests)) == ("LONG_SHORT", 2)


@pytest.mark.parametrize(
    ("model", "endpoint", "dollars"),
    [
        ("anthropic:claude-sonnet-4-6", None, 0.018),
        ("bedrock:us.amazon.nova-pro-v1:0", None, 0.004),
        ("openai:gpt-4o", None, 0.0125),
        ("openai:grok-3", "https://api.x.ai/v1", 0.018),
        ("openai:my-own", "http://localhost:8000/v1", None),
    ],
)
def test_a_known_model_has_a_price(model, endpoint, dollars):
    assert list_price(model, endpoint, Tokens(1000, 1000)) == pytest.approx(dollars)


@pytest.mark.parametrize(("model", "told"), [("nobody:m", "nobody"), ("anthropic:m", "API_KEY")])
def test_a_provider_that_cannot_be_used_says_why(home_folder, monkeypatch, model, told):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)

    with pytest.raises(BadInput, match=told):
        make_decider("agent", {"model": model}, models=language_models(folder_home(home_folder)))


@pytest.mark.parametrize(
    ("reply", "status", "told"),
    [
        (OpenAi.reply(("report_number", {"number": 7})), 0, "openai:m can call a tool."),
        (OpenAi.reply(text="Seven."), 1, "--jinja"),
    ],
)
def test_one_small_call_tells_whether_the_model_can_call_a_tool(canary, reply, status, told):
    with Loopback(reply) as server:
        ran = canary("backtest", "model", "openai:m", "--endpoint", server.url, "--test")

    assert (ran.status, told in ran.out, len(server.requests)) == (status, True, 1)
