// Preloaded into Gazebo and roscpp nodes, which listen on every interface whatever their settings say.
// It turns "every interface" into the loopback one.

#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>

extern "C" int bind(int socket, const sockaddr* address, socklen_t length) noexcept {
  static const auto next = reinterpret_cast<decltype(&bind)>(dlsym(RTLD_NEXT, "bind"));
  if (address && address->sa_family == AF_INET && length >= sizeof(sockaddr_in)) {
    auto local = *reinterpret_cast<const sockaddr_in*>(address);
    if (local.sin_addr.s_addr == htonl(INADDR_ANY)) local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return next(socket, reinterpret_cast<const sockaddr*>(&local), sizeof local);
  }
  if (address && address->sa_family == AF_INET6 && length >= sizeof(sockaddr_in6)) {
    auto local = *reinterpret_cast<const sockaddr_in6*>(address);
    if (IN6_IS_ADDR_UNSPECIFIED(&local.sin6_addr)) local.sin6_addr = in6addr_loopback;
    return next(socket, reinterpret_cast<const sockaddr*>(&local), sizeof local);
  }
  return next(socket, address, length);
}
