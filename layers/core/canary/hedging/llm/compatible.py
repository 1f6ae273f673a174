"""Chat Completions as the servers that follow OpenAI speak it."""

from typing import Any

from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.usage import RequestUsage


class CompatibleModel(OpenAIChatModel):
    def _process_response(self, response: Any, *more: Any, **named: Any) -> ModelResponse:
        """Some leave out fields that say nothing, and that the library insists on."""
        if getattr(response, "choices", None):
            response.id, response.object = response.id or "", "chat.completion"
            response.model = response.model or self.model_name
            response.choices[0].index = 0
            if usage := response.usage:
                usage.total_tokens = usage.total_tokens or 0
        return super()._process_response(response, *more, **named)

    def _map_usage(self, response: Any) -> RequestUsage:
        """xAI and Gemini bill reasoning that only the total counts."""
        usage = super()._map_usage(response)
        total = response.usage.total_tokens if response.usage else 0
        usage.output_tokens = max(usage.output_tokens, total - usage.input_tokens)
        return usage
