"""A tab's WebSocket, which carries nothing once the tab's sign-in has ended.

Widget callbacks and fragments run before the shell or without it, so only a check at this level covers them.
"""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

import streamlit as st
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from mindmerge_core.dashboard.server import access, streamlit_internals
from mindmerge_core.dashboard.server.sign_in import SignIn

_POLL_SECONDS = 0.5
# An entry lasts as long as its session.
_sign_in_of_session: WeakValueDictionary[str, SignIn] = WeakValueDictionary()


def tie_session_to(sign_in: SignIn) -> None:
    """After a lost connection, only this sign-in may resume the running script's session."""
    _sign_in_of_session[streamlit_internals.session_id()] = st.session_state.setdefault("sign-in", sign_in)


class TabSocket:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._socket = WebSocket(scope, receive, send)
        self._receive = receive
        self._send = send
        self._sign_in = SignIn.find(self._socket.cookies)
        self._owner = access.owner_of(self._sign_in)
        self._accepted = asyncio.Event()
        self._has_ended = False
        self._is_leaving = False

    async def serve(self, app: ASGIApp) -> None:
        if self._resumes_anothers_session():
            await self._turn_away()
            return
        watcher = asyncio.create_task(self._reload_at_the_end())
        try:
            await app(self._socket.scope, self._receive_while_current, self._send_while_current)
        finally:
            watcher.cancel()

    def _resumes_anothers_session(self) -> bool:
        """A tab that slept through a sign-out still shows its page, with no cookie or the next user's."""
        session = streamlit_internals.resumed_session(self._socket.scope)
        if session is None:
            return False
        return self._owner is None or _sign_in_of_session.get(session) != self._sign_in

    async def _turn_away(self) -> None:
        await self._socket.accept(self._socket.scope["subprotocols"][0])
        await self._socket.send_bytes(streamlit_internals.RELOAD)
        # If the server closed first, the tab would connect again and start its reload over.
        async for _ in self._socket.iter_bytes():
            pass

    def _is_current(self) -> bool:
        sign_in = SignIn.find(self._socket.cookies)
        if sign_in != self._sign_in or access.owner_of(sign_in) != self._owner:
            self._has_ended = True
        return not self._has_ended

    async def _reload_at_the_end(self) -> None:
        await self._accepted.wait()
        while self._is_current():
            await asyncio.sleep(_POLL_SECONDS)
        # The tab that signed out is on its way to the provider, and a reload would call it back.
        if not self._is_leaving:
            with suppress(OSError):  # the tab has just closed
                await self._send({"type": "websocket.send", "bytes": streamlit_internals.RELOAD})

    async def _receive_while_current(self) -> Message:
        while True:
            message = await self._receive()
            if message["type"] != "websocket.receive" or self._is_current():
                return message

    async def _send_while_current(self, message: Message) -> None:
        if message["type"] == "websocket.send":
            if not self._is_current():
                return
            self._is_leaving |= streamlit_internals.is_redirect(message["bytes"])
        await self._send(message)
        if message["type"] == "websocket.accept":
            self._accepted.set()
