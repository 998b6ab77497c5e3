#include "cluster/security/server_tls.h"

#include "cluster/base/text.h"
#include "cluster/security/key_store.h"

namespace regent {

Result<TlsContext> load_server_tls(const TlsConfig& stores) {
  REGENT_ASSIGN(identities, read_keystore(stores.own, stores.key_password));
  if (!identities.empty()) return TlsContext::load(stores);
  return fail(ErrorCode::invalid_config, "the keystore {} holds no private key",
              printable(stores.own.path));
}

}  // namespace regent
