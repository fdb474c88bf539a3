"""These notices are about model servers and the built-in model."""

from ustav.core.notices.notice import AboutAddress, AboutPath, Notice, marked


class ServerRefusal(Notice):
    address: str = ""
    model: str = ""


class ServerDown(AboutAddress, tag="server_down"):
    says = marked(
        "The server at {address} does not answer. Check that it is running and that the address is right."
    )


class ServerSilent(AboutAddress, tag="server_silent"):
    says = marked("The server at {address} took too long to answer.")


class ServerDropped(AboutAddress, tag="server_dropped"):
    says = marked("The connection to {address} broke before the answer was complete.")


class ServerBusy(ServerRefusal, tag="server_busy"):
    says = marked("The server at {address} is busy. Wait a little and try again.")


class ServerError(ServerRefusal, tag="server_error"):
    says = marked("The server at {address} reported an error.")


class ServerCertificate(AboutAddress, tag="server_certificate"):
    says = marked(
        "This computer does not trust the certificate of {address}. If the service has its own, add it in"
        " the model's settings."
    )


class ServerNotCompatible(ServerRefusal, tag="server_not_compatible"):
    says = marked(
        "{address} does not answer like a model server. Check the address: it usually ends with /v1."
    )


class BadAddress(AboutAddress, tag="bad_address"):
    says = marked("“{address}” is not a server address. It should look like https://example.com/v1.")


class AddressWithPassword(Notice, tag="address_with_password"):
    says = marked("A server address cannot hold a name or password. Use the key field.")


class BadKey(ServerRefusal, tag="bad_key"):
    says = marked("The server at {address} did not accept the key. Enter it again in the model's settings.")


class BadCertificate(AboutPath, tag="bad_certificate"):
    says = marked("{path} is not a certificate.")


class NoFolderId(Notice, tag="no_folder_id"):
    says = marked("This service also needs the ID of your cloud folder. Enter it in the model's settings.")


class KeyNotAscii(Notice, tag="key_not_ascii"):
    says = marked(
        "The key has a character that keys never have. Check the keyboard layout, or paste it again."
    )


class NoFunds(ServerRefusal, tag="no_funds"):
    says = marked("Your account at {address} is out of funds. Top it up or choose another model.")


class RegionRefused(ServerRefusal, tag="region_refused"):
    says = marked("{address} does not serve your region. Choose another model.")


class UnknownModel(ServerRefusal, tag="unknown_model"):
    says = marked("The server at {address} has no model “{model}”. Check the model's settings.")


class ContextFull(ServerRefusal, tag="context_full"):
    says = marked("The chat no longer fits the model's context. Start a new chat, or switch some rules off.")


class NoToolSupport(ServerRefusal, tag="no_tool_support"):
    says = marked("“{model}” cannot use tools, so it cannot work with files. Use Chat mode or another model.")


class ModelFileMissing(AboutPath, tag="model_file_missing"):
    says = marked("The model's file {path} is missing. Download or choose it again.")


class ModelDamaged(AboutPath, tag="model_damaged"):
    says = marked(
        "{path} is damaged or is not a model that Ustav can run. Download it again or choose another."
    )


class ModelNoMemory(Notice, tag="model_no_memory"):
    says = marked(
        "There is not enough memory for this model. Close other programs or choose a smaller model."
    )


class ModelOldProcessor(Notice, tag="model_old_processor"):
    says = marked("This processor is too old for the built-in model. Connect a server instead.")


class ModelCrashed(Notice, tag="model_crashed"):
    says = marked("The built-in model stopped unexpectedly. It will start again when you retry.")


class DownloadFailed(AboutAddress, tag="download_failed"):
    says = marked(
        "The download from {address} failed. Check the internet connection; what has arrived is kept."
    )


class DownloadNoSpace(AboutPath, tag="download_no_space"):
    needed_bytes: int
    free_bytes: int
    says = marked("The model needs {needed_bytes} of disk space, and {path} has {free_bytes} free.")


class DownloadDamaged(Notice, tag="download_damaged"):
    says = marked("The downloaded file was damaged and has been deleted. Download it again.")


class StreamTooLong(AboutAddress, tag="stream_too_long"):
    mebibytes: int
    says = marked("The answer from {address} passed the limit of {mebibytes} MB, so it was stopped.")


class AnswerTooLong(Notice, tag="answer_too_long"):
    limit: int
    says = marked("The model's answer passed the limit of {limit} characters, so it was stopped.")


class StreamStalled(AboutAddress, tag="stream_stalled"):
    seconds: int
    says = marked("The server at {address} kept the connection open, but sent no answer for {seconds} s.")


class ServiceBlocked(ServerRefusal, tag="service_blocked"):
    says = marked(
        "{address} blocks requests from your network or region. "
        "The key is not the cause. Choose another service."
    )


class PrivacySetting(ServerRefusal, tag="privacy_setting"):
    says = marked(
        "The privacy settings of your account at {address} rule out “{model}”. Change them there, or choose"
        " another model."
    )


class WrongKindOfAccount(ServerRefusal, tag="wrong_kind_of_account"):
    says = marked(
        "The key belongs to another kind of account. Choose the right kind in the model's settings."
    )


class RequestTooLarge(ContextFull, tag="request_too_large"):
    says = marked(
        "Your plan at {address} does not allow a request of this size, so waiting will not help. Start a new"
        " chat, or choose another model."
    )
