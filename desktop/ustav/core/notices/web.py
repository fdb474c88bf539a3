"""These notices are about web pages and searches."""

from ustav.core.notices.notice import AboutAddress, AboutName, Notice, marked


class NoNetworkInSandbox(AboutName, tag="no_network_in_sandbox"):
    says = marked("The sandbox allows no network, so the agent cannot use the web.")
    advice = "The user's sandbox allows no network. Do without {name}."


class WebBadAddress(AboutAddress, tag="web_bad_address"):
    says = marked("“{address}” is not the address of a web page.")
    advice = "{address!r} is not a plain http or https address."


class WebLinkLocal(AboutAddress, tag="web_link_local"):
    says = marked("{address} is a service address of the network, which Ustav never opens.")
    advice = "{address} is a link-local address, which is never fetched."


class WebUnreachable(AboutAddress, tag="web_unreachable"):
    says = marked("{address} cannot be reached. Check the internet connection.")
    advice = "{address} cannot be reached: {detail}. There may be no network. Tell the user."


class WebTooSlow(AboutAddress, tag="web_too_slow"):
    seconds: int
    says = marked("{address} did not answer in full within {seconds} s.")
    advice = "{address} did not finish within {seconds} s. Try another source."


class WebTooLarge(AboutAddress, tag="web_too_large"):
    megabytes: int
    says = marked("The page at {address} is larger than the limit of {megabytes} MB.")
    advice = "{address} is over the limit of {megabytes} MB. Try another source."


class WebRedirectLoop(AboutAddress, tag="web_redirect_loop"):
    says = marked("{address} redirects from page to page without end.")
    advice = "{address} redirects without end. Try another source."


class WebRefused(AboutAddress, tag="web_refused"):
    status: int
    says = marked("{address} answered with error {status}.")
    advice = "{address} answered with HTTP {status}. Try another source."


class WebNotText(AboutAddress, tag="web_not_text"):
    says = marked("{address} is not a page, a text or a document.")
    advice = "{address} is not a page, a text or a document ({detail})."


class WebRateLimited(AboutAddress, tag="web_rate_limited"):
    says = marked("{address} has had too many requests. Try again later.")
    advice = "{address} limits how often it is asked. {detail} Go on without it for now."


class SearchNoAddress(Notice, tag="search_no_address"):
    says = marked("SearXNG needs the address of your server. Enter it in the settings.")
    advice = "The search service has no address in the settings. Tell the user."


class SearchBadKey(Notice, tag="search_bad_key"):
    says = marked("The search service needs a valid key. Enter it in the settings.")
    advice = "The search service needs a valid key in the settings. Tell the user."


class SearchNoJson(AboutAddress, tag="search_no_json"):
    says = marked(
        "{address} does not answer like a search service. Check the address. SearXNG has to allow JSON."
    )
    advice = "{address} does not answer like a search service. Tell the user."


class SearchEmpty(Notice, tag="search_empty"):
    says = marked(
        "Nothing was found, or the search engines refused. If this goes on, choose another search service."
    )
    advice = "Nothing was found, or the search engines refused. {detail} Try other words once."
