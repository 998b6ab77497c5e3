from harness.owned_cluster import OwnedCluster
from harness.servers import BrokerProcess, start_together


class HandmadeCluster(OwnedCluster):
    """A cluster that `regent local` cannot set up. `brokers` has its BrokerProcesses by id.

    Nothing runs until up(), which entering it calls.
    """

    def __init__(self, folder):
        super().__init__(folder)
        self.brokers = {}

    def __enter__(self):
        try:
            self.up()
        except BaseException:
            self.close()
            raise
        return self

    def up(self):
        self.start(*self.brokers)

    def start(self, *brokers):
        start_together([self.brokers[broker] for broker in brokers])

    def kill(self, *brokers):
        """SIGKILL, to all of them at once. Returns once the processes have ended."""
        for broker in brokers:
            self.brokers[broker].process.kill()
        for broker in brokers:
            self.brokers[broker].wait_for_exit()

    def _folder_of(self, broker):
        return self.dir / f"broker-{broker}"

    def _add(self, broker, port, settings, **options):
        own = settings | {"broker.id": broker}
        server = BrokerProcess(self._folder_of(broker), port, own, **options)
        self.brokers[broker] = self._own(server)
        return server

    def _point_at_brokers(self):
        self.point_at(",".join(each.address for each in self.brokers.values()))
