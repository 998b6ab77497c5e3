"""In a new network namespace: answers every DNS question with one address, runs the command given,
and says whether that connected to the address."""

import socket
import subprocess
import sys
import threading

ADDRESS = "127.0.0.7"
TYPE_A = b"\0\1"


def answer_questions(server):
    for _ in range(100):
        question, client = server.recvfrom(512)
        wants_ipv4 = question[-4:-2] == TYPE_A
        header = question[:2] + bytes([0x81, 0x80, 0, 1, 0, wants_ipv4, 0, 0, 0, 0])
        record = b"\xc0\x0c" + TYPE_A + b"\0\1\0\0\0\0\0\4" + socket.inet_aton(ADDRESS)
        server.sendto(header + question[12:] + record * wants_ipv4, client)


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
names = socket.socket(type=socket.SOCK_DGRAM)
names.bind(("127.0.0.1", 53))
threading.Thread(target=answer_questions, args=[names], daemon=True).start()
with socket.create_server((ADDRESS, 9092)) as listener:
    subprocess.run(sys.argv[1:], stdout=sys.stderr, check=False)
    listener.setblocking(False)
    print("connected to", listener.accept()[0].getsockname()[0])
