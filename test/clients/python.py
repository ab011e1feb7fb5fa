import asyncio
import datetime
import os
import unittest
from typing import Literal

import agentplatform
import pydantic
import vertexai
from google.adk.events import Event, EventActions
from google.adk.memory import VertexAiMemoryBankService
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import VertexAiSessionService
from google.adk.sessions.base_session_service import GetSessionConfig
from google.genai import errors, types
from google.oauth2.credentials import Credentials

KEY = os.environ["INGAT_KEY"]
HTTP = {"base_url": os.environ["INGAT_URL"]}
ANA = {"user_id": "ana"}


class Developer(pydantic.BaseModel):
    """Who the user is at work."""

    city: str = pydantic.Field(description="Where they live")
    stack: list[str] = pydantic.Field(default_factory=list, max_length=5)
    years_coding: int | None = None
    level: Literal["junior", "senior"] | None = None


PROFILES = {
    "structured_memory_configs": [
        {"schema_configs": [{"id": "developer", "memory_schema": Developer.model_json_schema()}]}
    ]
}
TOPICS = [{"memory_topics": [{"managed_memory_topic": {"managed_topic_enum": "USER_PREFERENCES"}}]}]


def content(text, role="user"):
    return {"role": role, "parts": [{"text": text}]}


def said(*texts):
    return {"events": [{"content": content(text)} for text in texts]}


class EitherSpelling:
    """What both spellings of the SDK do alike. A subclass sets `memories`, `sessions`, `ingest` and `name`."""

    def facts(self, **options):
        return [found.memory.fact for found in self.memories.retrieve(name=self.name, scope=ANA, **options)]

    def test_profile(self):
        for texts in [("I live in Lyon", "I work with Django and have coded for 7 years"), ("I moved to Nice", "I also work with Rust")]:
            operation = self.memories.generate(name=self.name, scope=ANA, direct_contents_source=said(*texts))
        self.assertEqual({made.action.value for made in operation.response.generated_memories}, {"UPDATED"})
        profile = self.memories.retrieve_profiles(name=self.name, scope=ANA).profiles["developer"].profile
        self.assertEqual(Developer(**profile), Developer(city="Nice", stack=["Django", "Rust"], years_coding=7))

        found = self.memories.retrieve(name=self.name, scope=ANA, config={"memory_types": ["STRUCTURED_PROFILE"]})
        fields = {next(iter(each.memory.structured_content.data)): each.memory.name for each in found}
        self.assertEqual(set(fields), {"city", "stack", "years_coding"})
        newest, oldest = self.memories.revisions.list(name=fields["stack"])
        self.assertEqual(newest.structured_data, {"stack": ["Django", "Rust"]})
        self.assertEqual(newest.extracted_memories[0].structured_data, {"stack": ["Rust"]})
        self.memories.rollback(name=fields["stack"], target_revision_id=oldest.name.split("/")[-1])
        self.assertEqual(self.memories.get(name=fields["stack"]).structured_content.data, {"stack": ["Django"]})
        self.assertEqual(self.facts(), ["I moved to Nice"])

    def test_memories(self):
        due = datetime.datetime(2026, 3, 1, 10, 0, 0, 123456, datetime.timezone.utc)
        config = {"metadata": {"due_at": {"timestamp_value": due}}, "memory_id": "tea", "ttl": "600s"}
        tea = self.memories.create(name=self.name, fact="I like tea", scope=ANA, config=config).response
        self.assertEqual(tea.metadata["due_at"].timestamp_value, due)
        with self.assertRaisesRegex(errors.ClientError, "already exists"):
            self.memories.create(name=self.name, fact="Again", scope=ANA, config=config)
        direct = {"direct_memories": [{"fact": f"Invoice {number} is paid"} for number in range(5531, 5534)]}
        self.memories.generate(name=self.name, scope=ANA, direct_memories_source=direct)
        self.assertEqual(len(list(self.memories.list(name=self.name, config={"page_size": 2}))), 4)
        self.assertEqual(len(self.facts()), 4)
        self.assertEqual(self.facts(similarity_search_params={"search_query": "tea", "top_k": 1}), ["I like tea"])
        groups = [{"filters": [{"key": "due_at", "value": {"timestamp_value": due}, "negate": True}]}]
        self.assertEqual(self.memories.purge(name=self.name, filter_groups=groups, force=True).response.purge_count, 3)
        self.memories.delete(name=tea.name)
        with self.assertRaises(errors.ClientError) as refused:
            self.memories.get(name=tea.name)
        self.assertEqual((refused.exception.code, refused.exception.status), (404, "NOT_FOUND"))

    def test_ingest(self):
        trigger = {"generation_rule": {"event_count": 5}}
        self.ingest(name=self.name, scope=ANA, direct_contents_source=said("I like tea"), generation_trigger_config=trigger)
        self.assertEqual(self.facts(), [])
        self.ingest(name=self.name, scope=ANA, config={"force_flush": True, "wait_for_completion": True})
        self.assertEqual(self.facts(), ["I like tea"])

    def test_session(self):
        session = self.sessions.create(name=self.name, user_id="ana").response
        now = datetime.datetime.now(datetime.timezone.utc)
        image = {"inline_data": {"mime_type": "image/png", "data": b"\xfb\xff\xfe"}}
        config = {"content": {"role": "user", "parts": [{"text": "I own a kayak"}, image]}}
        self.sessions.events.append(name=session.name, author="user", invocation_id="1", timestamp=now, config=config)
        [event] = self.sessions.events.list(name=session.name)
        self.assertEqual((event.timestamp, event.content.parts[1].inline_data.data), (now, b"\xfb\xff\xfe"))
        self.memories.generate(name=self.name, vertex_session_source={"session": session.name})
        self.sessions.delete(name=session.name)
        self.assertEqual((list(self.sessions.list(name=self.name)), self.facts()), ([], ["I own a kayak"]))

    def test_a_failure_is_raised(self):
        with self.assertRaisesRegex(errors.ServerError, "endpoint is down"):
            self.memories.generate(name=self.name, scope=ANA, direct_contents_source=said("Please break the model"))


class AgentEngines(EitherSpelling, unittest.TestCase):
    def setUp(self):
        self.client = vertexai.Client(project="p", location="l", credentials=Credentials(KEY), http_options=HTTP)
        self.engines = self.client.agent_engines
        self.name = self.engines.create(config={"context_spec": {"memory_bank_config": PROFILES}}).api_resource.name
        self.memories, self.sessions = self.engines.memories, self.engines.sessions
        self.ingest = self.memories.ingest_events
        self.addCleanup(self.engines.delete, name=self.name, force=True)

    def test_configuration(self):
        config = {"context_spec": {"memory_bank_config": {"customization_configs": TOPICS}}}
        updated = self.engines.update(name=self.name, config=config).api_resource.context_spec.memory_bank_config
        self.assertEqual(updated.model_dump(mode="json", exclude_none=True), {"customization_configs": TOPICS})

    def test_a_schema_of_the_library_is_readable(self):
        [native] = self.engines.list(config={"filter": 'display_name="native"'})
        [structured] = native.api_resource.context_spec.memory_bank_config.structured_memory_configs
        self.assertEqual(structured.schema_configs[0].memory_schema.properties["tier"].enum, ["basic"])


class MemoryBanks(EitherSpelling, unittest.TestCase):
    def setUp(self):
        self.client = agentplatform.Client(api_key=KEY, http_options=HTTP)
        self.banks = self.client.memory_banks
        self.name = self.banks.create(managed_semantic_memory_config=PROFILES).name
        self.memories, self.sessions, self.ingest = self.banks.memories, self.client.sessions, self.banks.ingest_events
        self.addCleanup(self.banks.delete, name=self.name, force=True)

    def test_configuration(self):
        self.assertIn("/memoryBanks/", self.name)
        self.banks.update(name=self.name, managed_semantic_memory_config={"unstructured_memory_configs": TOPICS})
        for name in (self.name, self.name.replace("memoryBanks", "reasoningEngines")):
            self.banks.update(name=name, config={"display_name": "Shop"})
            config = self.banks.get(name=name).managed_semantic_memory_config
            self.assertEqual(config.model_dump(mode="json", exclude_none=True)["unstructured_memory_configs"], TOPICS)
            self.assertEqual(config.structured_memory_configs[0].schema_configs[0].id, "developer")
        self.assertIn(self.name, [bank.name for bank in self.banks.list()])


class OnIngat:
    def _build_api_client(self):
        return agentplatform.Client(api_key=KEY, http_options=HTTP).aio


class Memory(OnIngat, VertexAiMemoryBankService):
    pass


class Sessions(OnIngat, VertexAiSessionService):
    pass


class Adk(unittest.IsolatedAsyncioTestCase):
    async def test_a_session_is_kept_and_remembered(self):
        client = agentplatform.Client(api_key=KEY, http_options=HTTP)
        bank = client.memory_banks.create(managed_semantic_memory_config=PROFILES).name.split("/")[-1]
        memory, sessions = Memory(agent_engine_id=bank), Sessions(agent_engine_id=bank)
        who = {"app_name": "shop", "user_id": "ana"}
        session = await sessions.create_session(**who, state={"cart_size": 0})

        async def recalled(count):
            # ADK does not wait for an ingest.
            while len(found := (await memory.search_memory(**who, query="Lyon")).memories) < count:
                await asyncio.sleep(0.1)
            return sorted(entry.content.parts[0].text for entry in found)

        texts = ["I live in Lyon", "I own a kayak"]
        for count, text in enumerate(texts, 1):
            actions = EventActions(state_delta={"cart_size": count})
            event = Event(author="user", invocation_id="1", content=types.Content(**content(text)), actions=actions)
            await sessions.append_event(session, event)
            session = await sessions.get_session(**who, session_id=session.id)
            await memory.add_session_to_memory(session)
            self.assertEqual(await asyncio.wait_for(recalled(count), 60), texts[:count])
        self.assertEqual((session.state, session.events[-1].id), ({"cart_size": 2}, event.id))
        recent = await sessions.get_session(**who, session_id=session.id, config=GetSessionConfig(after_timestamp=event.timestamp))
        self.assertEqual([each.id for each in recent.events], [event.id])
        self.assertEqual([each.profile for each in await memory.retrieve_profiles(**who)], [{"city": "Lyon"}])

        await memory.add_memory(**who, memories=[MemoryEntry(content=types.Content(**content("I pay by card")))])
        self.assertEqual([each.id for each in (await sessions.list_sessions(**who)).sessions], [session.id])
        await sessions.delete_session(**who, session_id=session.id)
        self.assertIsNone(await sessions.get_session(**who, session_id=session.id))
        self.assertEqual(await asyncio.wait_for(recalled(3), 60), [*texts, "I pay by card"])


if __name__ == "__main__":
    unittest.main(verbosity=2, warnings="ignore")
