cmake_minimum_required(VERSION 3.20)
project(map_msgs)
include(../interfaces.cmake)
