"""These notices are about turns, slash commands and stored chats."""

from ustav.core.notices.notice import AboutPath, Notice, marked


class NeedsAgentMode(Notice, tag="needs_agent_mode"):
    says = marked("Describing the project writes a file, so it needs Agent mode.")


class MemoryUsage(Notice, tag="memory_usage"):
    says = marked("Use /memory show, /memory refresh, or /memory add with a text.")


class FactTooLong(Notice, tag="fact_too_long"):
    limit: int
    says = marked("A fact may have up to {limit} characters. A longer text suits a rule.")
    advice = "A fact has at most {limit} characters. Shorten it."


class AgentLooping(Notice, tag="looping"):
    limit: int
    says = marked("The agent did the same thing {limit} times in a row, so it was paused.")


class TooManySteps(Notice, tag="too_many_steps"):
    limit: int
    says = marked("The agent has taken {limit} steps, so it was paused.")


class AnswerCut(Notice, tag="answer_cut"):
    says = marked("The answer broke off: the model ran out of room.")


class AnswerEmpty(Notice, tag="answer_empty"):
    says = marked("The model gave an empty answer.")


class AnswerRefused(Notice, tag="answer_refused"):
    says = marked("The service's own filter stopped this answer. Reword the message or choose another model.")


class TurnInterrupted(Notice, tag="interrupted"):
    says = marked("Ustav closed before this answer was finished.")


class RulesFillContext(Notice, tag="rules_fill_context"):
    tokens: int
    says = marked(
        "The rules and tools alone take about {tokens} tokens, which leaves no room in the model's "
        "context. Switch some rules off, or choose a model with a larger context."
    )


class MessageFillsContext(Notice, tag="message_fills_context"):
    tokens: int
    says = marked(
        "Your message with its attachments takes about {tokens} tokens and does not fit the model's "
        "context. Shorten it, or choose a model with a larger context."
    )


class NothingToCompress(Notice, tag="nothing_to_compress"):
    says = marked("There is nothing new to compress.")


class InternalError(Notice, tag="internal"):
    says = marked("Something went wrong inside Ustav.")


class StoreDamaged(AboutPath, tag="store_damaged"):
    count: int
    says = marked(
        "The file of chats was damaged, and is kept aside as {path}. Chats rescued from it: {count}."
    )


class StoreNewer(AboutPath, tag="store_newer"):
    says = marked(
        "Your chats were saved by a newer Ustav and are left untouched. Until you update, new chats last "
        "only while Ustav is open."
    )


class StoreFailed(AboutPath, tag="store_failed"):
    says = marked("Chats cannot be read or saved in {path}. Check that the disk has free space.")


class ChatGone(Notice, tag="chat_gone"):
    says = marked("This chat has been deleted.")


class ChatDamaged(Notice, tag="chat_damaged"):
    says = marked("This chat cannot be read. It is left as it is.")


class RequestGone(Notice, tag="request_gone"):
    says = marked("This request was not saved.")


class PicturesLeftOut(Notice, tag="pictures_left_out"):
    says = marked(
        "The server refused the request, and took it without its pictures. The model does not see them."
    )


class RefusedPartLeftOut(Notice, tag="refused_part_left_out"):
    says = marked("The server refused the end of the earlier turn again, so the model goes on without it.")


class NothingCalled(Notice, tag="nothing_called"):
    says = marked("The model spoke of a change without making it, so Ustav asked it again.")
    advice = (
        "You called no tool, so no file has changed. If the request needs a change, make the call now."
        " If it does not, answer without saying that you changed something."
    )


class CallUnreadable(Notice, tag="call_unreadable"):
    says = marked("The model wrote an action out as text, so Ustav asked it again.")
    advice = "You wrote a call as text, and it did not run. Make it as a real tool call."


class GaveUpEarly(Notice, tag="gave_up_early"):
    says = marked("The model stopped after a mistake that it can mend, so Ustav asked it again.")
    advice = "Your last call failed, and its result says how to mend it. Make the corrected call now."


class ModelRepeats(Notice, tag="model_repeats"):
    says = marked("The model began to repeat itself, so it was stopped.")
    advice = "Your reply went round in circles, and was dropped. Try again, briefly, with one call at most."


class LeftToItself(Notice, tag="left_to_itself"):
    says = marked("Ustav could not split this job into small steps, so the model goes on by itself.")
    advice = "Now do what the user asked, by calling a tool."
