"""Frames to and from pyd: a 32-bit length, then fields that each end in NUL, with descriptors attached."""

from __future__ import annotations

import _socket
import errno
import fcntl
import posix
import sys

MAX_DESCRIPTORS = 64
# The program's own descriptors get the numbers that they would have outside a box.
FIRST_PRIVATE = 200
TOO_MANY = b"%d" % errno.EUSERS

_close = posix.close
_order = sys.byteorder


def private(fd: int) -> _socket.socket:
    """Moves a socket out of the program's way."""
    moved = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, FIRST_PRIVATE)
    _close(fd)
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, moved)
    connection.setblocking(True)  # whatever socket.setdefaulttimeout says
    return connection


def pair() -> tuple[_socket.socket, int]:
    near, far = _socket.socketpair()
    far.setblocking(True)
    return private(near.detach()), far.detach()


def send(connection: _socket.socket, fields: list[bytes], fds: list[int] | tuple[int, ...] = ()) -> None:
    body = b"\0".join(fields) + b"\0"
    frame = len(body).to_bytes(4, "big") + body
    if fds:
        rights = b"".join([fd.to_bytes(4, _order) for fd in fds])
        frame = frame[connection.sendmsg([frame], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)]) :]
    if frame:
        connection.sendall(frame)


def receive(connection: _socket.socket) -> tuple[list[bytes], list[int]]:
    """Gives no fields once the other end has gone."""
    head, controls, _, _ = connection.recvmsg(4, _socket.CMSG_SPACE(4 * MAX_DESCRIPTORS), _socket.MSG_WAITALL)
    fds = [int.from_bytes(data[i : i + 4], _order) for _, _, data in controls for i in range(0, len(data), 4)]
    for fd in fds:
        posix.set_inheritable(fd, False)
    if len(head) < 4:
        return [], fds
    size = int.from_bytes(head, "big")
    body = b""
    while len(body) < size:
        part = connection.recv(size - len(body), _socket.MSG_WAITALL)
        if not part:
            return [], fds
        body += part
    return body.split(b"\0")[:-1], fds


class Run:
    """One command's line to pyd. Every call in flight has a channel to itself, so threads, signal
    handlers and forked children never wait for each other."""

    lobby: _socket.socket
    idle: list[_socket.socket] = []

    @classmethod
    def open_channel(cls) -> _socket.socket:
        near, far = pair()
        try:
            send(cls.lobby, [b"channel"], [far])
        finally:
            _close(far)
        return near

    @classmethod
    def call(cls, fields: list[bytes]) -> tuple[list[bytes], list[int]]:
        try:
            connection = cls.idle.pop()
        except IndexError:
            connection = None
        connection = connection or cls.open_channel()
        try:
            try:
                send(connection, fields)
            except BrokenPipeError:  # pyd has refused the channel, and said why
                connection.setblocking(False)
            reply = receive(connection)
        except BaseException:
            connection.close()
            raise
        if reply[0] and reply[0][0] != TOO_MANY:
            cls.idle.append(connection)
        else:
            connection.close()
        return reply

    @classmethod
    def forget(cls) -> None:
        while cls.idle:
            cls.idle.pop().close()


posix.register_at_fork(after_in_child=Run.forget)
