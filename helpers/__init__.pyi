# The names that helpers/__init__.py loads on first use. Editors read this file too.

from .base.language import set_language as set_language
from .base.paths import data_path as data_path
from .exercises.course_map import progress as progress
from .exercises.self_study import check as check
from .history.diagnosis import diagnose as diagnose
from .history.tokens import count_tokens as count_tokens
from .model.clients import fake_model as fake_model
from .model.clients import get_model as get_model
from .model.clients import offline_model as offline_model
from .model.fallback import ensure_tool_call as ensure_tool_call
from .model.recorder import last_request as last_request
from .views.display import show as show
from .views.labs.chat import chat_lab as chat_lab
from .views.labs.streaming import streaming_lab as streaming_lab
from .views.labs.tool_loop import tool_loop_lab as tool_loop_lab
from .views.labs.trimming import trimming_lab as trimming_lab
from .views.labs.wire import wire_lab as wire_lab
from .views.plots import use_course_font as use_course_font
