#include "app/call/session.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <exception>
#include <iostream>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Several threads are tested on any machine, however few its cores.
  setenv("KOKKOS_NUM_THREADS", "4", 0);
  try {
    const softsw::jobs::Session session;
    return RUN_ALL_TESTS();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
